// Operators whose result is known once the shapes are.
#include "import/onnx/operators.hpp"

#include <algorithm>

namespace xmclrt::import::onnx {
namespace {

Expr integerScalar(Node& node, int64_t value)
{
    return node.constant(HostTensor::fromIntegers({DType::I64, {}}, {value}));
}

Expr integerVector(Node& node, const Integers& values)
{
    return node.constant(HostTensor::fromIntegers({DType::I64, {static_cast<int64_t>(values.size())}}, values));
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

} // namespace

OperatorTable constantOperators()
{
    return {
        {"Constant", {1, constant}},
        {"ConstantOfShape", {9, constantOfShape}},
        {"Shape", {1, shape}},
        {"Size", {1, size}},
    };
}

} // namespace xmclrt::import::onnx
