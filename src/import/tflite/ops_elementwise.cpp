// Arithmetic, comparisons, activations and conversions.
#include "import/formulas.hpp"
#include "import/tflite/operators.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace xmclrt::import::tflite {
namespace {

using ir::Op;
using schema::Activation;

template <Op op>
Outputs unary(Node& node)
{
    return node.input(0).apply(op);
}

template <Expr (*formula)(const Expr&)>
Outputs applying(Node& node)
{
    return formula(node.input(0));
}

template <Op op, int left = 0>
Expr combineInputs(Node& node)
{
    const Expr first = node.input(left);
    return first.apply(op, node.input(1 - left));
}

template <Op op, int left = 0>
Outputs binary(Node& node)
{
    return combineInputs<op, left>(node);
}

template <Op op, typename Options>
Outputs activatedBinary(Node& node)
{
    const auto* options = node.findOptions<Options>();
    return activate(combineInputs<op>(node), options != nullptr ? options->fused_activation() : Activation::NONE);
}

template <Expr (*formula)(const Expr&, const Expr&), int left = 0>
Outputs applyingToBoth(Node& node)
{
    const Expr first = node.input(left);
    return formula(first, node.input(1 - left));
}

Outputs sumOfAll(Node& node)
{
    const std::vector<Expr> terms = node.inputs();
    return std::accumulate(terms.begin() + 1, terms.end(), terms.front());
}

Expr flooredQuotient(const Expr& dividend, const Expr& divisor)
{
    if (isFloat(dividend.dtype()))
        return (dividend / divisor).apply(Op::Floor);
    return (dividend - flooredRemainder(dividend, divisor)) / divisor;
}

Expr angleOf(const Expr& y, const Expr& x)
{
    const double pi = std::acos(-1.0);
    const Expr angle = (y / x).apply(Op::Atan);
    const Expr opposite = angle + select(y < 0, y.scalar(-pi), y.scalar(pi));
    return select(isZero(x), sign(y) * (pi / 2), select(x < 0, opposite, angle));
}

Outputs notEqual(Node& node)
{
    return isZero(combineInputs<Op::Equal>(node));
}

Outputs selection(Node& node)
{
    const Expr condition = node.input(0);
    const Expr whereTrue = node.input(1);
    return select(condition, whereTrue, node.input(2));
}

/// Unlike in broadcasting, a vector of conditions runs along the first axis.
Outputs selectionOfRows(Node& node)
{
    const Expr condition = node.input(0);
    const Expr whereTrue = node.input(1);
    Shape shape = condition.shape();
    if (condition.rank() == 1)
        shape.resize(std::max(whereTrue.rank(), 1), 1);
    return select(condition.reshape(shape), whereTrue, node.input(2));
}

Expr square(const Expr& x)
{
    return x * x;
}

Outputs squaredDifference(Node& node)
{
    return square(combineInputs<Op::Sub>(node));
}

Expr reciprocalRoot(const Expr& x)
{
    const Expr root = x.apply(Op::Sqrt);
    return x.scalar(1) / root;
}

template <Activation activation>
Outputs activating(Node& node)
{
    return activate(node.input(0), activation);
}

Expr unitClamp(const Expr& x)
{
    return clamp(x, 0, 1);
}

Expr exponentialLinear(const Expr& x)
{
    return import::exponentialLinear(x, 1);
}

Outputs leakyRelu(Node& node)
{
    return import::leakyRelu(node.input(0), node.options<schema::LeakyReluOptions>().alpha());
}

Outputs gelu(Node& node)
{
    const auto* options = node.findOptions<schema::GeluOptions>();
    return options != nullptr && options->approximate() ? tanhGelu(node.input(0)) : exactGelu(node.input(0));
}

/// Quantised inputs are dequantised and outputs quantised for every operator, which leaves only halves to widen.
Expr toSingle(const Expr& x)
{
    return x.cast(DType::F32);
}

/// The reader expands every sparse tensor.
Outputs alreadyDense(Node& node)
{
    return node.input(0);
}

Outputs cast(Node& node)
{
    return node.storedInput(0).cast(node.output().type.dtype);
}

} // namespace

Expr activate(const Expr& x, Activation activation)
{
    switch (activation)
    {
    case Activation::NONE: return x;
    case Activation::RELU: return x.apply(Op::Max, 0);
    case Activation::RELU_N1_TO_1: return clamp(x, -1, 1);
    case Activation::RELU6: return clamp(x, 0, 6);
    case Activation::TANH: return x.apply(Op::Tanh);
    }
    fail(ErrorCode::Unsupported, "fused activation {} is not supported", static_cast<int>(activation));
}

OperatorTable elementwiseOperators()
{
    constexpr Works any = Works::InEither;
    return {
        {"ABS", {any, unary<Op::Abs>}},
        {"ADD", {any, activatedBinary<Op::Add, schema::AddOptions>}},
        {"ADD_N", {any, sumOfAll}},
        {"ATAN2", {any, applyingToBoth<angleOf>}},
        {"CAST", {any, cast}},
        {"CEIL", {any, unary<Op::Ceil>}},
        {"COS", {any, unary<Op::Cos>}},
        {"DENSIFY", {any, alreadyDense, /*onlyCopies=*/true}},
        {"DEQUANTIZE", {any, applying<toSingle>}},
        {"DIV", {any, activatedBinary<Op::Div, schema::DivOptions>}},
        {"ELU", {any, applying<exponentialLinear>}},
        {"EQUAL", {any, binary<Op::Equal>}},
        {"EXP", {any, unary<Op::Exp>}},
        {"FLOOR", {any, unary<Op::Floor>}},
        {"FLOOR_DIV", {any, applyingToBoth<flooredQuotient>}},
        {"FLOOR_MOD", {any, applyingToBoth<flooredRemainder>}},
        {"GELU", {any, gelu}},
        {"GREATER", {any, binary<Op::Less, 1>}},
        {"GREATER_EQUAL", {any, applyingToBoth<isAtMost, 1>}},
        {"HARD_SWISH", {any, applying<hardSwish>}},
        {"LEAKY_RELU", {any, leakyRelu}},
        {"LESS", {any, binary<Op::Less>}},
        {"LESS_EQUAL", {any, applyingToBoth<isAtMost>}},
        {"LOG", {any, unary<Op::Log>}},
        {"LOGICAL_AND", {any, applyingToBoth<both>}},
        {"LOGICAL_NOT", {any, applying<isZero>}},
        {"LOGICAL_OR", {any, applyingToBoth<either>}},
        {"LOGISTIC", {any, unary<Op::Sigmoid>}},
        {"MAXIMUM", {any, binary<Op::Max>}},
        {"MINIMUM", {any, binary<Op::Min>}},
        {"MUL", {any, activatedBinary<Op::Mul, schema::MulOptions>}},
        {"NEG", {any, unary<Op::Neg>}},
        {"NOT_EQUAL", {any, notEqual}},
        {"POW", {any, binary<Op::Pow>}},
        {"PRELU", {any, applyingToBoth<import::leakyRelu<Expr>>}},
        {"QUANTIZE", {any, applying<toSingle>}},
        {"RELU", {any, activating<Activation::RELU>}},
        {"RELU6", {any, activating<Activation::RELU6>}},
        {"RELU_0_TO_1", {any, applying<unitClamp>}},
        {"RELU_N1_TO_1", {any, activating<Activation::RELU_N1_TO_1>}},
        {"ROUND", {any, unary<Op::Round>}},
        {"RSQRT", {any, applying<reciprocalRoot>}},
        {"SELECT", {Works::AsInFile, selectionOfRows}},
        {"SELECT_V2", {any, selection}},
        {"SIGN", {any, applying<sign>}},
        {"SIN", {any, unary<Op::Sin>}},
        {"SQRT", {any, unary<Op::Sqrt>}},
        {"SQUARE", {any, applying<square>}},
        {"SQUARED_DIFFERENCE", {any, squaredDifference}},
        {"SUB", {any, activatedBinary<Op::Sub, schema::SubOptions>}},
        {"TANH", {any, unary<Op::Tanh>}},
    };
}

} // namespace xmclrt::import::tflite
