// Arithmetic, comparisons, logic and casts.
#include "import/formulas.hpp"
#include "import/onnx/operators.hpp"
#include "import/onnx/type_attribute.hpp"

#include <cmath>
#include <limits>
#include <numeric>

namespace xmclrt::import::onnx {
namespace {

using ir::Op;

template <Op op>
Outputs binary(Node& node)
{
    return node.input(0).apply(op, node.input(1));
}

Expr combine(Op op, const std::vector<Expr>& operands)
{
    return std::accumulate(operands.begin() + 1, operands.end(), operands.front(),
                           [op](const Expr& left, const Expr& right) { return left.apply(op, right); });
}

template <Op op>
Outputs variadic(Node& node)
{
    return combine(op, node.inputs());
}

Outputs mean(Node& node)
{
    const std::vector<Expr> operands = node.inputs();
    return combine(Op::Add, operands) / static_cast<double>(operands.size());
}

Outputs reciprocal(Node& node)
{
    const Expr x = node.input(0);
    return x.scalar(1) / x;
}

/// The exponent is at least 1.
Expr repeatedProduct(const Expr& base, int exponent)
{
    if (exponent == 1)
        return base;
    const Expr root = repeatedProduct(base, exponent / 2);
    return exponent % 2 == 0 ? root * root : root * root * base;
}

std::optional<int> findSmallWholeNumber(const Expr& x)
{
    constexpr double largest = 8;
    const std::optional<HostTensor> constant = x.builder().findConstant(x.value());
    if (!constant || constant->type.elements() != 1)
        return std::nullopt;
    const double number = constant->toReals().front();
    return number >= 1 && number <= largest && number == std::floor(number) ? std::optional<int>(number) : std::nullopt;
}

/// Exact, unlike a power of floats. Both operands are integers.
Expr integerPower(const Expr& base, const Expr& exponent)
{
    // Past this, only the powers of 0, 1 and -1 do not overflow, and they repeat.
    constexpr int largest = 63;
    const Expr isNegative = exponent < 0;
    const Expr isBeyond = either(isNegative, exponent.scalar(largest) < exponent);
    const Expr bits = select(isBeyond, exponent.apply(Op::BitAnd, 1) + 2, exponent);
    Expr square = select(isNegative, base.scalar(1) / base, base);
    Expr product = base.scalar(1);
    for (int bit = 1; bit <= largest; bit *= 2)
    {
        product = select(isZero(bits.apply(Op::BitAnd, bit)), product, product * square);
        square = square * square;
    }
    return product;
}

Outputs power(Node& node)
{
    const Expr base = node.input(0);
    const Expr exponent = node.input(1);
    if (const std::optional<int> count = findSmallWholeNumber(exponent); count && exponent.rank() <= base.rank())
        return repeatedProduct(base, *count);
    if (isFloat(base.dtype()))
        return base.apply(Op::Pow, exponent.cast(base.dtype()));
    if (!isFloat(exponent.dtype()))
        return integerPower(base, exponent);
    const Expr exact = integerPower(base, exponent.cast(DType::I64));
    const DType precise = atLeastSingle(exponent.dtype());
    const Expr rounded = base.cast(precise).apply(Op::Pow, exponent.cast(precise)).cast(base.dtype());
    return select(exponent.apply(Op::Equal, exponent.apply(Op::Floor)), exact, rounded);
}

Outputs sign(Node& node)
{
    return import::sign(node.input(0));
}

Outputs modulo(Node& node)
{
    const int64_t mode = node.integer("fmod", 0);
    if (mode != 0 && mode != 1)
        fail(ErrorCode::BadModel, "'fmod' must be 0 or 1, not {}", mode);
    return mode == 1 ? binary<Op::Remainder>(node) : flooredRemainder(node.input(0), node.input(1));
}

Outputs testForNan(Node& node)
{
    return isNan(node.input(0));
}

Outputs testForInfinity(Node& node)
{
    constexpr double infinity = std::numeric_limits<double>::infinity();
    const Expr x = node.input(0);
    Expr found = x.scalar(0).cast(DType::Bool).broadcast(x.shape());
    if (node.flag("detect_positive", true))
        found = x.apply(Op::Equal, infinity);
    return node.flag("detect_negative", true) ? either(found, x.apply(Op::Equal, -infinity)) : found;
}

Expr integerOperand(Node& node)
{
    const Expr x = node.input(0);
    if (isFloat(x.dtype()) || x.dtype() == DType::Bool)
        fail(ErrorCode::BadModel, "the operands must be integers, not {}", toString(x.dtype()));
    return x;
}

template <Op op>
Outputs bitwise(Node& node)
{
    return integerOperand(node).apply(op, node.input(1));
}

Outputs bitwiseNot(Node& node)
{
    return integerOperand(node).apply(Op::Neg) - 1;
}

Outputs bitShift(Node& node)
{
    const Expr x = integerOperand(node);
    const Expr count = node.input(1);
    // The attribute has no default.
    node.attribute<std::string>("direction");
    const Op shift = node.choice<Op>("direction", {{"LEFT", Op::ShiftLeft}, {"RIGHT", Op::ShiftRight}});
    const Expr isInRange = clamp(count, 0, 8 * static_cast<int>(byteSize(x.dtype())) - 1).apply(Op::Equal, count);
    const Expr fill = shift == Op::ShiftRight ? select(x < 0, x.scalar(-1), x.scalar(0)) : x.scalar(0);
    return select(isInRange, x.apply(shift, count), fill);
}

Outputs greater(Node& node)
{
    return node.input(1) < node.input(0);
}

Outputs lessOrEqual(Node& node)
{
    return isAtMost(node.input(0), node.input(1));
}

Outputs greaterOrEqual(Node& node)
{
    return isAtMost(node.input(1), node.input(0));
}

Outputs logicalNot(Node& node)
{
    return isZero(node.input(0));
}

Outputs logicalAnd(Node& node)
{
    return both(node.input(0), node.input(1));
}

Outputs logicalOr(Node& node)
{
    return either(node.input(0), node.input(1));
}

Outputs logicalXor(Node& node)
{
    return isZero(node.input(0).apply(Op::Equal, node.input(1)));
}

Outputs where(Node& node)
{
    return select(node.input(0), node.input(1), node.input(2));
}

Expr castInput(Node& node, DType dtype)
{
    // These two govern casts to 8-bit floats only.
    node.ignore("saturate");
    node.ignore("round_mode");
    return node.input(0).cast(dtype);
}

Outputs cast(Node& node)
{
    return castInput(node, typeAttribute(node, "to"));
}

Outputs bitCast(Node& node)
{
    const DType dtype = typeAttribute(node, "to");
    const Expr x = node.input(0);
    // Kernels count on a bool being 0 or 1.
    return dtype == DType::Bool ? x.bitcast(DType::U8).cast(dtype) : x.bitcast(dtype);
}

Outputs castLike(Node& node)
{
    return castInput(node, node.input(1).dtype());
}

} // namespace

OperatorTable arithmeticOperators()
{
    return {
        {"Abs", {6, unary<Op::Abs>}},
        {"Acos", {7, unary<Op::Acos>}},
        {"Acosh", {9, unary<Op::Acosh>}},
        {"Add", {7, binary<Op::Add>}},
        {"And", {7, logicalAnd}},
        {"Asin", {7, unary<Op::Asin>}},
        {"Asinh", {9, unary<Op::Asinh>}},
        {"Atan", {7, unary<Op::Atan>}},
        {"Atanh", {9, unary<Op::Atanh>}},
        {"BitCast", {26, bitCast}},
        {"BitShift", {11, bitShift}},
        {"BitwiseAnd", {18, bitwise<Op::BitAnd>}},
        {"BitwiseNot", {18, bitwiseNot}},
        {"BitwiseOr", {18, bitwise<Op::BitOr>}},
        {"BitwiseXor", {18, bitwise<Op::BitXor>}},
        {"Cast", {6, cast}},
        {"CastLike", {15, castLike}},
        {"Ceil", {6, unary<Op::Ceil>}},
        {"Cos", {7, unary<Op::Cos>}},
        {"Cosh", {9, unary<Op::Cosh>}},
        {"Div", {7, binary<Op::Div>}},
        {"Equal", {7, binary<Op::Equal>}},
        {"Erf", {9, unary<Op::Erf>}},
        {"Exp", {6, unary<Op::Exp>}},
        {"Floor", {6, unary<Op::Floor>}},
        {"Greater", {7, greater}},
        {"GreaterOrEqual", {12, greaterOrEqual}},
        {"IsInf", {10, testForInfinity}},
        {"IsNaN", {9, testForNan}},
        {"Less", {7, binary<Op::Less>}},
        {"LessOrEqual", {12, lessOrEqual}},
        {"Log", {6, unary<Op::Log>}},
        {"Max", {6, variadic<Op::Max>}},
        {"Mean", {6, mean}},
        {"Min", {6, variadic<Op::Min>}},
        {"Mod", {10, modulo}},
        {"Mul", {7, binary<Op::Mul>}},
        {"Neg", {6, unary<Op::Neg>}},
        {"Not", {1, logicalNot}},
        {"Or", {7, logicalOr}},
        {"Pow", {7, power}},
        {"Reciprocal", {6, reciprocal}},
        {"Round", {11, unary<Op::Round>}},
        {"Sign", {9, sign}},
        {"Sin", {7, unary<Op::Sin>}},
        {"Sinh", {9, unary<Op::Sinh>}},
        {"Sqrt", {6, unary<Op::Sqrt>}},
        {"Sub", {7, binary<Op::Sub>}},
        {"Sum", {6, variadic<Op::Add>}},
        {"Tan", {7, unary<Op::Tan>}},
        {"Where", {9, where}},
        {"Xor", {7, logicalXor}},
    };
}

} // namespace xmclrt::import::onnx
