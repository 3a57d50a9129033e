// Reductions, running totals, softmax and other sums along axes.
#include "import/einsum.hpp"
#include "import/formulas.hpp"
#include "import/fourier.hpp"
#include "import/onnx/operators.hpp"
#include "import/operands.hpp"
#include "import/rearrangements.hpp"
#include "import/sums.hpp"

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

Expr keepingAxesIfAsked(Node& node, const Expr& reduced, const Axes& axes)
{
    return node.flag("keepdims", true) ? reduced : reduced.reshape(withoutAxes(reduced.shape(), axes));
}

template <Expr (*formula)(const Expr&, const Axes&), int firstOpsetWithAxesInput = 18>
Outputs reduction(Node& node)
{
    const Expr x = node.input(0);
    Axes axes = resolveAxes(node.findList("axes", 1, firstOpsetWithAxesInput).value_or(Integers()), x.rank());
    if (!node.flag("noop_with_empty_axes") && axes.empty())
        axes = axesFrom(0, x.rank());
    return keepingAxesIfAsked(node, formula(x, axes), axes);
}

template <bool largest>
Outputs positionOfExtreme(Node& node)
{
    const Expr x = node.input(0);
    const int axis = resolveAxis(node.integer("axis", 0), x.rank());
    if (!node.flag("select_last_index"))
        return keepingAxesIfAsked(node, x.topK(axis, 1, largest), {axis});
    const Expr fromEnd = reversed(x, axis).topK(axis, 1, largest);
    return keepingAxesIfAsked(node, fromEnd.scalar(static_cast<double>(x.shape()[axis] - 1)) - fromEnd, {axis});
}

int axisInput(Node& node, int index, int rank)
{
    return resolveAxis(node.singleInteger(index), rank);
}

template <Kind kind>
Outputs runningTotal(Node& node)
{
    const Expr x = node.input(0);
    return import::runningTotal(x, {kind, axisInput(node, 1, x.rank()), node.flag("exclusive"), node.flag("reverse")});
}

Outputs einsteinSum(Node& node)
{
    return einsum(node.attribute<std::string>("equation"), node.inputs());
}

Outputs discreteFourierTransform(Node& node)
{
    const Expr x = node.input(0);
    requireRankAtLeast(x, 2);
    Fourier fourier;
    if (node.opset() < 20)
        fourier.axis = resolveAxis(node.integer("axis", 1), x.rank());
    else
        fourier.axis = node.findInput(2) ? axisInput(node, 2, x.rank()) : x.rank() - 2;
    fourier.isInverse = node.flag("inverse");
    fourier.isOneSided = node.flag("onesided");
    const int64_t size = x.shape()[fourier.axis];
    const int64_t usualLength = fourier.isInverse && fourier.isOneSided ? 2 * (size - 1) : size;
    fourier.length = node.findInput(1) ? node.singleInteger(1) : usualLength;
    return fourierTransform(x, fourier);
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

Expr hardmax(const Expr& x, int axis)
{
    const Expr positions = coordinates(x.builder(), x.shape(), axis);
    return positions.apply(Op::Equal, x.topK(axis, 1, true).cast(DType::I32)).cast(x.dtype());
}

template <Expr (*formula)(const Expr&, int)>
Outputs alongAxis(Node& node)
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
        {"ArgMax", {1, positionOfExtreme<true>}},
        {"ArgMin", {1, positionOfExtreme<false>}},
        {"CumProd", {26, runningTotal<Kind::Product>}},
        {"CumSum", {11, runningTotal<Kind::Sum>}},
        {"DFT", {17, discreteFourierTransform}},
        {"Einsum", {12, einsteinSum}},
        {"GlobalAveragePool", {1, globalPool<Kind::Mean>}},
        {"GlobalMaxPool", {1, globalPool<Kind::Max>}},
        {"Hardmax", {1, alongAxis<hardmax>}},
        {"LogSoftmax", {1, alongAxis<logSoftmax>}},
        {"ReduceL1", {1, reduction<sumOfMagnitudes>}},
        {"ReduceL2", {1, reduction<euclideanNorm>}},
        {"ReduceLogSum", {1, reduction<logSum>}},
        {"ReduceLogSumExp", {1, reduction<logSumExp>}},
        {"ReduceMax", {1, reduction<plain<Kind::Max>>}},
        {"ReduceMean", {1, reduction<plain<Kind::Mean>>}},
        {"ReduceMin", {1, reduction<plain<Kind::Min>>}},
        {"ReduceProd", {1, reduction<plain<Kind::Product>>}},
        {"ReduceSum", {1, reduction<plain<Kind::Sum>, 13>}},
        {"ReduceSumSquare", {1, reduction<sumOfSquares>}},
        {"Softmax", {1, alongAxis<softmax>}},
    };
}

} // namespace xmclrt::import::onnx
