// Arithmetic, comparisons, activations and conversions.
#include "import/formulas.hpp"
#include "import/tflite/operators.hpp"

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

template <int smaller>
Outputs lessOrEqual(Node& node)
{
    const Expr less = combineInputs<Op::Less, smaller>(node);
    return either(less, combineInputs<Op::Equal>(node));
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

Outputs parametricRelu(Node& node)
{
    const Expr x = node.input(0);
    return select(x < 0, x * node.input(1), x);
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
        {"GELU", {any, gelu}},
        {"GREATER", {any, binary<Op::Less, 1>}},
        {"GREATER_EQUAL", {any, lessOrEqual<1>}},
        {"HARD_SWISH", {any, applying<hardSwish>}},
        {"LEAKY_RELU", {any, leakyRelu}},
        {"LESS", {any, binary<Op::Less>}},
        {"LESS_EQUAL", {any, lessOrEqual<0>}},
        {"LOG", {any, unary<Op::Log>}},
        {"LOGISTIC", {any, unary<Op::Sigmoid>}},
        {"MAXIMUM", {any, binary<Op::Max>}},
        {"MINIMUM", {any, binary<Op::Min>}},
        {"MUL", {any, activatedBinary<Op::Mul, schema::MulOptions>}},
        {"NEG", {any, unary<Op::Neg>}},
        {"NOT_EQUAL", {any, notEqual}},
        {"POW", {any, binary<Op::Pow>}},
        {"PRELU", {any, parametricRelu}},
        {"QUANTIZE", {any, applying<toSingle>}},
        {"RELU", {any, activating<Activation::RELU>}},
        {"RELU6", {any, activating<Activation::RELU6>}},
        {"RELU_0_TO_1", {any, applying<unitClamp>}},
        {"RELU_N1_TO_1", {any, activating<Activation::RELU_N1_TO_1>}},
        {"ROUND", {any, unary<Op::Round>}},
        {"RSQRT", {any, applying<reciprocalRoot>}},
        {"SELECT_V2", {any, selection}},
        {"SIN", {any, unary<Op::Sin>}},
        {"SQRT", {any, unary<Op::Sqrt>}},
        {"SQUARE", {any, applying<square>}},
        {"SQUARED_DIFFERENCE", {any, squaredDifference}},
        {"SUB", {any, activatedBinary<Op::Sub, schema::SubOptions>}},
        {"TANH", {any, unary<Op::Tanh>}},
    };
}

} // namespace xmclrt::import::tflite
