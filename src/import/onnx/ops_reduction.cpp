// Reductions and softmax.
#include "import/onnx/operands.hpp"
#include "import/onnx/operators.hpp"

#include <limits>

namespace xmclrt::import::onnx {
namespace {

using ir::Op;
using Kind = ir::Reduce::Kind;
using Axes = std::vector<int>;

template <Kind kind>
Expr plain(const Expr& x, const Axes& axes)
{
    return x.reduce(kind, axes);
}

Expr sumOfMagnitudes(const Expr& x, const Axes& axes)
{
    return x.apply(Op::Abs).reduce(Kind::Sum, axes);
}

Expr sumOfSquares(const Expr& x, const Axes& axes)
{
    return (x * x).reduce(Kind::Sum, axes);
}

Expr euclideanNorm(const Expr& x, const Axes& axes)
{
    return sumOfSquares(x, axes).apply(Op::Sqrt);
}

Expr logSum(const Expr& x, const Axes& axes)
{
    return x.reduce(Kind::Sum, axes).apply(Op::Log);
}

/// What to subtract so that exp() cannot overflow: the maximum, where that is finite.
Expr exponentShift(const Expr& x, const Axes& axes)
{
    if (!isFloat(x.dtype()))
        fail(ErrorCode::Unsupported, "an input of type {} is not supported", toString(x.dtype()));
    const Expr peak = x.reduce(Kind::Max, axes);
    return select(peak.apply(Op::Abs) < std::numeric_limits<double>::infinity(), peak, peak.scalar(0));
}

Expr logSumExp(const Expr& x, const Axes& axes)
{
    const Expr shift = exponentShift(x, axes);
    return logSum((x - shift).apply(Op::Exp), axes) + shift;
}

template <Expr (*formula)(const Expr&, const Axes&), int firstOpsetWithAxesInput = 18>
Outputs reduction(Node& node)
{
    const Expr x = node.input(0);
    Axes axes = resolveAxes(node.findList("axes", 1, firstOpsetWithAxesInput).value_or(Integers()), x.rank());
    if (!node.flag("noop_with_empty_axes") && axes.empty())
        axes = axesFrom(0, x.rank());
    const Expr reduced = formula(x, axes);
    return node.flag("keepdims", true) ? reduced : reduced.reshape(withoutAxes(x.shape(), axes));
}

template <Kind kind>
Outputs globalPool(Node& node)
{
    const Expr x = node.input(0);
    requireRankAtLeast(x, 2);
    return x.reduce(kind, axesFrom(2, x.rank()));
}

Expr softmax(const Expr& x, int axis)
{
    return x.softmax(axis);
}

Expr logSoftmax(const Expr& x, int axis)
{
    const Expr shifted = x - exponentShift(x, {axis});
    return shifted - logSum(shifted.apply(Op::Exp), {axis});
}

template <Expr (*formula)(const Expr&, int)>
Outputs normalisedExponential(Node& node)
{
    // Before opset 13, the axis and all that follow it count as one.
    const bool flattens = node.opset() < 13;
    const Expr x = node.input(0);
    const int axis = resolveAxis(node.integer("axis", flattens ? 1 : -1), x.rank());
    if (flattens && elementCount(Shape(x.shape().begin() + axis + 1, x.shape().end())) != 1)
        return formula(flattenAt(x, axis), 1).reshape(x.shape());
    return formula(x, axis);
}

} // namespace

OperatorTable reductionOperators()
{
    return {
        {"GlobalAveragePool", {1, globalPool<Kind::Mean>}},
        {"GlobalMaxPool", {1, globalPool<Kind::Max>}},
        {"LogSoftmax", {1, normalisedExponential<logSoftmax>}},
        {"ReduceL1", {1, reduction<sumOfMagnitudes>}},
        {"ReduceL2", {1, reduction<euclideanNorm>}},
        {"ReduceLogSum", {1, reduction<logSum>}},
        {"ReduceLogSumExp", {1, reduction<logSumExp>}},
        {"ReduceMax", {1, reduction<plain<Kind::Max>>}},
        {"ReduceMean", {1, reduction<plain<Kind::Mean>>}},
        {"ReduceMin", {1, reduction<plain<Kind::Min>>}},
        {"ReduceSum", {1, reduction<plain<Kind::Sum>, 13>}},
        {"ReduceSumSquare", {1, reduction<sumOfSquares>}},
        {"Softmax", {1, normalisedExponential<softmax>}},
    };
}

} // namespace xmclrt::import::onnx
