// Operators whose result is known once the shapes are.
#include "import/formulas.hpp"
#include "import/onnx/operators.hpp"
#include "import/onnx/type_attribute.hpp"
#include "import/operands.hpp"
#include "import/positions.hpp"

#include <algorithm>
#include <cmath>

namespace xmclrt::import::onnx {
namespace {

Expr integerScalar(Node& node, int64_t value)
{
    return integerConstant(node.builder(), {}, {value});
}

Expr integerVector(Node& node, const Integers& values)
{
    return integerConstant(node.builder(), {static_cast<int64_t>(values.size())}, values);
}

Outputs constant(Node& node)
{
    if (const auto value = node.findAttribute<HostTensor>("value"))
        return node.constant(*value);
    if (const auto value = node.findAttribute<int64_t>("value_int"))
        return integerScalar(node, *value);
    if (const auto values = node.findAttribute<Integers>("value_ints"))
        return integerVector(node, *values);
    if (const auto value = node.findAttribute<float>("value_float"))
        return node.expr(node.builder().scalar(*value, DType::F32));
    if (const auto values = node.findAttribute<std::vector<float>>("value_floats"))
        return node.constant(HostTensor::fromReals({DType::F32, {static_cast<int64_t>(values->size())}},
                                                   std::vector<double>(values->begin(), values->end())));
    fail(ErrorCode::Unsupported, "only a dense, numeric value is supported");
}

Outputs constantOfShape(Node& node)
{
    const HostTensor zero = HostTensor::fromReals({DType::F32, {}}, {0});
    const Expr fill = node.constant(node.findAttribute<HostTensor>("value").value_or(zero));
    return fill.reshape({}).broadcast(node.integerInput(0));
}

Outputs shape(Node& node)
{
    const Shape& sizes = node.input(0).shape();
    const auto rank = static_cast<int64_t>(sizes.size());
    const auto resolve = [rank](int64_t axis) { return std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank); };
    const int64_t start = resolve(node.integer("start", 0));
    const int64_t end = std::max(start, resolve(node.integer("end", rank)));
    return integerVector(node, Integers(sizes.begin() + start, sizes.begin() + end));
}

Outputs size(Node& node)
{
    return integerScalar(node, elementCount(node.input(0).shape()));
}

/// Unsigned arithmetic keeps the distance exact, however large the ends are.
double integerSteps(int64_t start, int64_t limit, int64_t delta)
{
    if (delta > 0 ? limit <= start : start <= limit)
        return 0;
    const uint64_t distance =
        static_cast<uint64_t>(std::max(start, limit)) - static_cast<uint64_t>(std::min(start, limit));
    const uint64_t stride = delta > 0 ? delta : 0 - static_cast<uint64_t>(delta);
    const uint64_t steps = (distance - 1) / stride + 1;
    return static_cast<double>(steps);
}

int64_t rangeLength(Node& node)
{
    const double start = node.scalarInput(0);
    const double limit = node.scalarInput(1);
    const double delta = node.scalarInput(2);
    if (delta == 0)
        fail(ErrorCode::BadModel, "the step of a range cannot be zero");
    const double steps = isFloat(node.input(0).dtype())
                             ? std::ceil((limit - start) / delta)
                             : integerSteps(node.integerInput(0)[0], node.integerInput(1)[0], node.integerInput(2)[0]);
    if (std::isnan(steps) || steps > INT32_MAX)
        fail(ErrorCode::Unsupported, "a range from {} to {} in steps of {} is not supported", start, limit, delta);
    return static_cast<int64_t>(std::max(steps, 0.0));
}

Outputs range(Node& node)
{
    const DType dtype = node.input(0).dtype();
    const DType stashed = typeAttribute(node, "stash_type", DType::F32);
    const DType precise = dtype == DType::F16 ? stashed : dtype;
    const Expr steps = countUpTo(node.builder(), rangeLength(node)).cast(precise);
    const Expr offsets = steps * node.input(2).reshape({}).cast(precise);
    return (offsets + node.input(0).reshape({}).cast(precise)).cast(dtype);
}

Outputs eyeLike(Node& node)
{
    const Expr x = node.input(0);
    requireRank(x, 2);
    const Expr diagonals = diagonalNumbers(node.builder(), x.shape()[0], x.shape()[1]);
    const Expr isOne = diagonals.apply(ir::Op::Equal, static_cast<double>(node.integer("k", 0)));
    return isOne.cast(typeAttribute(node, "dtype", x.dtype()));
}

} // namespace

OperatorTable constantOperators()
{
    return {
        {"Constant", {1, constant}}, {"ConstantOfShape", {9, constantOfShape}},
        {"EyeLike", {9, eyeLike}},   {"Range", {11, range}},
        {"Shape", {1, shape}},       {"Size", {1, size}},
    };
}

} // namespace xmclrt::import::onnx
