// Operators that look along a whole axis.
#include "import/tflite/operators.hpp"

namespace xmclrt::import::tflite {
namespace {

using Kind = ir::Reduce::Kind;

template <Kind kind>
Outputs reduction(Node& node)
{
    const Expr x = node.input(0);
    // An axis may be given twice.
    std::vector<int> axes;
    for (const int64_t axis : node.integers(1))
        axes.push_back(resolveAxis(axis, x.rank()));
    const Expr y = x.reduce(kind, axes);
    const auto* options = node.findOptions<schema::ReducerOptions>();
    return options != nullptr && options->keep_dims() ? y : y.reshape(withoutAxes(x.shape(), axes));
}

template <bool largest>
Outputs positionOfExtreme(Node& node)
{
    const Expr x = node.input(0);
    const int axis = resolveAxis(node.integer(1), x.rank());
    return x.topK(axis, 1, largest).cast(node.output().type.dtype).reshape(withoutAxes(x.shape(), {axis}));
}

Outputs topK(Node& node)
{
    const Expr x = node.input(0);
    const int axis = resolveAxis(-1, x.rank());
    const Expr positions = x.topK(axis, node.integer(1), true);
    return std::vector{x.gatherElements(positions, axis), positions.cast(DType::I32)};
}

Outputs softmax(Node& node)
{
    const Expr x = node.input(0);
    const float beta = node.options<schema::SoftmaxOptions>().beta();
    return (beta == 1 ? x : x * beta).softmax(node.axis(-1, x));
}

Outputs l2Normalization(Node& node)
{
    constexpr double smallestNorm = 1e-6;
    const Expr x = node.input(0);
    const Expr norm = (x * x).reduce(Kind::Sum, {node.axis(-1, x)}).apply(ir::Op::Sqrt);
    const Expr y = x / norm.apply(ir::Op::Max, smallestNorm);
    const auto* options = node.findOptions<schema::L2NormOptions>();
    return options != nullptr ? activate(y, options->fused_activation()) : y;
}

} // namespace

OperatorTable reductionOperators()
{
    return {
        {"ARG_MAX", {Works::AsInFile, positionOfExtreme<true>}},
        {"ARG_MIN", {Works::AsInFile, positionOfExtreme<false>}},
        {"L2_NORMALIZATION", {Works::InEither, l2Normalization}},
        {"MEAN", {Works::AsInFile, reduction<Kind::Mean>}},
        {"REDUCE_MAX", {Works::AsInFile, reduction<Kind::Max>}},
        {"REDUCE_MIN", {Works::AsInFile, reduction<Kind::Min>}},
        {"REDUCE_PROD", {Works::AsInFile, reduction<Kind::Product>}},
        {"SOFTMAX", {Works::InEither, softmax}},
        {"SUM", {Works::AsInFile, reduction<Kind::Sum>}},
        {"TOPK_V2", {Works::AsInFile, topK}},
    };
}

} // namespace xmclrt::import::tflite
