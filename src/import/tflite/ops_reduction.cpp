// Operators that look along a whole axis.
#include "import/sums.hpp"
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
    requireCount("outputs", node.outputCount(), 2);
    const int axis = resolveAxis(-1, x.rank());
    const Expr positions = x.topK(axis, node.integer(1), true);
    return std::vector{x.gatherElements(positions, axis), positions.cast(node.output(1).type.dtype)};
}

Outputs softmax(Node& node)
{
    const Expr x = node.input(0);
    const float beta = node.options<schema::SoftmaxOptions>().beta();
    return (beta == 1 ? x : x * beta).softmax(node.axis(-1, x));
}

Outputs logSoftmax(Node& node)
{
    const Expr x = node.input(0);
    return import::logSoftmax(x, node.axis(-1, x));
}

Outputs runningSum(Node& node)
{
    const Expr x = node.input(0);
    const auto* options = node.findOptions<schema::CumsumOptions>();
    return runningTotal(x, {Kind::Sum, node.axis(node.integer(1), x), options != nullptr && options->exclusive(),
                            options != nullptr && options->reverse()});
}

Outputs localResponseNormalization(Node& node)
{
    const auto& options = node.options<schema::LocalResponseOptions>();
    const Expr x = node.input(0);
    const int64_t size = 2 * int64_t{options.radius()} + 1;
    // Here alpha scales the sum, not the mean.
    return normalizeLocally(
        x, {node.axis(-1, x), size, options.bias(), options.alpha() * static_cast<double>(size), options.beta()});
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
        {"CUMSUM", {Works::InEither, runningSum}},
        {"L2_NORMALIZATION", {Works::InEither, l2Normalization}},
        {"LOCAL_RESPONSE_NORMALIZATION", {Works::InEither, localResponseNormalization}},
        {"LOG_SOFTMAX", {Works::InEither, logSoftmax}},
        {"MEAN", {Works::AsInFile, reduction<Kind::Mean>}},
        {"REDUCE_ALL", {Works::AsInFile, reduction<Kind::Min>}},
        {"REDUCE_ANY", {Works::AsInFile, reduction<Kind::Max>}},
        {"REDUCE_MAX", {Works::AsInFile, reduction<Kind::Max>}},
        {"REDUCE_MIN", {Works::AsInFile, reduction<Kind::Min>}},
        {"REDUCE_PROD", {Works::AsInFile, reduction<Kind::Product>}},
        {"SOFTMAX", {Works::InEither, softmax}},
        {"SUM", {Works::AsInFile, reduction<Kind::Sum>}},
        {"TOPK_V2", {Works::AsInFile, topK}},
    };
}

} // namespace xmclrt::import::tflite
