// Arithmetic, comparisons, logic and casts.
#include "import/onnx/element_types.hpp"
#include "import/onnx/operators.hpp"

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

Outputs power(Node& node)
{
    const Expr base = node.input(0);
    if (!isFloat(base.dtype()))
        fail(ErrorCode::Unsupported, "a base of type {} is not supported", toString(base.dtype()));
    return base.apply(Op::Pow, node.input(1).cast(base.dtype()));
}

Expr either(const Expr& first, const Expr& second)
{
    return select(first, first, second);
}

Expr negation(const Expr& x)
{
    return x.apply(Op::Equal, 0);
}

Expr isAtMost(const Expr& left, const Expr& right)
{
    // Negating "greater" would be true for NaN.
    return either(left < right, left.apply(Op::Equal, right));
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
    return negation(node.input(0));
}

Outputs logicalAnd(Node& node)
{
    return select(node.input(0), node.input(1), node.input(0));
}

Outputs logicalOr(Node& node)
{
    return either(node.input(0), node.input(1));
}

Outputs logicalXor(Node& node)
{
    return negation(node.input(0).apply(Op::Equal, node.input(1)));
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
    const auto code = node.attribute<int64_t>("to");
    if (const std::optional<DType> dtype = findElementType(code))
        return castInput(node, *dtype);
    fail(ErrorCode::Unsupported, "{} is not supported", describeElementType(code));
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
        {"Add", {7, binary<Op::Add>}},
        {"And", {7, logicalAnd}},
        {"Cast", {6, cast}},
        {"CastLike", {15, castLike}},
        {"Ceil", {6, unary<Op::Ceil>}},
        {"Div", {7, binary<Op::Div>}},
        {"Equal", {7, binary<Op::Equal>}},
        {"Erf", {9, unary<Op::Erf>}},
        {"Exp", {6, unary<Op::Exp>}},
        {"Floor", {6, unary<Op::Floor>}},
        {"Greater", {7, greater}},
        {"GreaterOrEqual", {12, greaterOrEqual}},
        {"Less", {7, binary<Op::Less>}},
        {"LessOrEqual", {12, lessOrEqual}},
        {"Log", {6, unary<Op::Log>}},
        {"Max", {6, variadic<Op::Max>}},
        {"Mean", {6, mean}},
        {"Min", {6, variadic<Op::Min>}},
        {"Mul", {7, binary<Op::Mul>}},
        {"Neg", {6, unary<Op::Neg>}},
        {"Not", {1, logicalNot}},
        {"Or", {7, logicalOr}},
        {"Pow", {7, power}},
        {"Reciprocal", {6, reciprocal}},
        {"Round", {11, unary<Op::Round>}},
        {"Sqrt", {6, unary<Op::Sqrt>}},
        {"Sub", {7, binary<Op::Sub>}},
        {"Sum", {6, variadic<Op::Add>}},
        {"Where", {9, where}},
        {"Xor", {7, logicalXor}},
    };
}

} // namespace xmclrt::import::onnx
