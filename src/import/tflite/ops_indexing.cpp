// Operators that read or write at the positions that another tensor gives, or that find positions.
#include "import/indexing.hpp"
#include "import/positions.hpp"
#include "import/rearrangements.hpp"
#include "import/tflite/operators.hpp"

namespace xmclrt::import::tflite {
namespace {

Outputs gather(Node& node)
{
    const auto* options = node.findOptions<schema::GatherOptions>();
    const Expr x = node.input(0);
    const Expr indices = node.input(1);
    const int axis = resolveAxis(options != nullptr ? options->axis() : 0, x.rank());
    const int given = options != nullptr ? options->batch_dims() : 0;
    const int batchAxes = given < 0 ? resolveAxis(given, indices.rank()) : given;
    return batchAxes == 0 ? x.gather(indices, axis) : gatherInEachItem(x, indices, axis, batchAxes);
}

Outputs embeddingLookup(Node& node)
{
    const Expr table = node.input(1);
    return table.gather(node.input(0), 0);
}

Outputs gatherSlices(Node& node)
{
    const Expr x = node.input(0);
    return import::gatherSlices(x, node.input(1), 0);
}

Outputs scatterIntoZeros(Node& node)
{
    const Expr updates = node.input(1);
    const Expr zeros = updates.scalar(0).broadcast(node.integers(2));
    return scatterSlices(zeros, node.input(0), updates, ir::Reduce::Kind::Sum);
}

Outputs oneHot(Node& node)
{
    const int64_t depth = node.integer(1);
    const Expr hot = isHot(node.input(0), depth, node.options<schema::OneHotOptions>().axis());
    const Expr on = node.input(2).reshape({});
    return select(hot, on, node.input(3).reshape({}));
}

Outputs where(Node& node)
{
    return transposeMatrices(coordinatesOfNonZero(node.input(0)));
}

} // namespace

OperatorTable indexingOperators()
{
    constexpr bool onlyCopies = true;
    return {
        {"EMBEDDING_LOOKUP", {Works::AsInFile, embeddingLookup, onlyCopies}},
        {"GATHER", {Works::AsInFile, gather, onlyCopies}},
        {"GATHER_ND", {Works::AsInFile, gatherSlices, onlyCopies}},
        {"ONE_HOT", {Works::AsInFile, oneHot}},
        {"SCATTER_ND", {Works::AsInFile, scatterIntoZeros}},
        {"WHERE", {Works::AsInFile, where}},
    };
}

} // namespace xmclrt::import::tflite
