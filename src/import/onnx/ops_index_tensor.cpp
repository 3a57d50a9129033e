// Operators that read or write at the positions that another tensor gives.
#include "import/indexing.hpp"
#include "import/onnx/operators.hpp"
#include "import/operands.hpp"
#include "import/positions.hpp"

#include <algorithm>

namespace xmclrt::import::onnx {
namespace {

using Kind = ir::Reduce::Kind;

Outputs gatherElements(Node& node)
{
    const Expr data = node.input(0);
    return data.gatherElements(node.input(1), resolveAxis(node.integer("axis", 0), data.rank()));
}

Outputs gatherSlices(Node& node)
{
    return import::gatherSlices(node.input(0), node.input(1), node.integer("batch_dims", 0));
}

std::optional<Kind> readReduction(Node& node)
{
    if (node.opset() < 16)
        return std::nullopt;
    return node.choice<std::optional<Kind>>("reduction", {{"none", std::nullopt},
                                                          {"add", Kind::Sum},
                                                          {"mul", Kind::Product},
                                                          {"max", Kind::Max},
                                                          {"min", Kind::Min},
                                                          {"mean", Kind::Mean}});
}

Outputs scatterElements(Node& node)
{
    const Expr data = node.input(0);
    const int axis = resolveAxis(node.integer("axis", 0), data.rank());
    return import::scatterElements(data, node.input(1), node.input(2), {axis, readReduction(node)});
}

Outputs scatterSlices(Node& node)
{
    return import::scatterSlices(node.input(0), node.input(1), node.input(2), readReduction(node));
}

Outputs oneHot(Node& node)
{
    const Expr given = node.input(0).cast(DType::I64);
    const double givenDepth = node.scalarInput(1);
    if (!(givenDepth >= 1 && givenDepth <= INT32_MAX))
        fail(ErrorCode::BadModel, "'depth' must lie between 1 and {}, but is {}", INT32_MAX, givenDepth);
    const auto depth = static_cast<int64_t>(givenDepth);
    requireCount("values", elementCount(node.input(2).shape()), 2);
    const Expr offAndOn = node.input(2).reshape({2});
    const Expr indices = node.opset() < 11 ? given : countedFromStart(given, depth);
    return select(isHot(indices, depth, node.integer("axis", -1)), offAndOn.slice(0, 1, 1), offAndOn.slice(0, 0, 1));
}

Outputs reverseSequence(Node& node)
{
    const Expr x = node.input(0);
    requireRankAtLeast(x, 2);
    const int64_t batchAxis = node.integer("batch_axis", 1);
    const int64_t timeAxis = node.integer("time_axis", 0);
    if (std::min(batchAxis, timeAxis) != 0 || std::max(batchAxis, timeAxis) != 1)
        fail(ErrorCode::BadModel, "of 'batch_axis' and 'time_axis', one must be 0 and the other 1");

    const Expr given = node.input(1);
    requireCount("sequence_lens", elementCount(given.shape()), x.shape()[batchAxis]);
    requirePositions(given, 0, x.shape()[timeAxis]);
    Shape alongBatch(x.rank(), 1);
    alongBatch[batchAxis] = x.shape()[batchAxis];
    const Expr length = given.cast(DType::I64).reshape(alongBatch);
    const int axis = static_cast<int>(timeAxis);
    const Expr time = positionsUpTo(node.builder(), x.shape()[axis], x.rank() - 1 - axis);
    return x.gatherElements(select(time < length, length - 1 - time, time).broadcast(x.shape()), axis);
}

} // namespace

OperatorTable indexTensorOperators()
{
    return {
        {"GatherElements", {11, gatherElements}},
        {"GatherND", {11, gatherSlices}},
        {"OneHot", {9, oneHot}},
        {"ReverseSequence", {10, reverseSequence}},
        {"Scatter", {9, scatterElements}},
        {"ScatterElements", {11, scatterElements}},
        {"ScatterND", {11, scatterSlices}},
    };
}

} // namespace xmclrt::import::onnx
