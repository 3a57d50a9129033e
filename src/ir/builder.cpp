// Adding nodes, and elementwise arithmetic.
#include "ir/builder.hpp"

#include "ir/dequantization.hpp"
#include "ir/fail.hpp"
#include "ir/folding.hpp"

#include <algorithm>
#include <functional>

namespace xmclrt::ir {

Shape broadcastShapes(const Shape& first, const Shape& second)
{
    const bool firstIsLonger = first.size() >= second.size();
    Shape shape = firstIsLonger ? first : second;
    const Shape& shorter = firstIsLonger ? second : first;
    auto size = shape.rbegin();
    for (auto other = shorter.rbegin(); other != shorter.rend(); ++other, ++size)
    {
        if (*size == 1)
            *size = *other;
        else if (*other != 1 && *other != *size)
            fail(ErrorCode::BadModel, "the shapes {} and {} cannot be broadcast together", toString(first),
                 toString(second));
    }
    return shape;
}

std::optional<Constant> Builder::foldIfConstant(const Primitive& primitive, const std::vector<Value>& inputs,
                                                const TensorType& type)
{
    if (type.elements() == 0)
        return Constant{HostTensor::fromBytes(type, {})};
    std::vector<Constant> constants;
    for (const Value input : inputs)
        if (const auto* constant = node(input).as<Constant>())
            constants.push_back(*constant);
    if (inputs.empty() || constants.size() < inputs.size())
        return std::nullopt;
    if (std::optional<Constant> weights = foldLazily(primitive, constants, type))
        return weights;
    std::vector<HostTensor> tensors(constants.size());
    std::transform(constants.begin(), constants.end(), tensors.begin(), std::mem_fn(&Constant::tensor));
    for (const HostTensor& tensor : tensors)
        foldedOperands_.insert(tensor.data);
    std::optional<HostTensor> folded = fold(primitive, tensors, type);
    return folded ? std::optional(Constant{std::move(*folded)}) : std::nullopt;
}

Value Builder::add(Primitive primitive, std::vector<Value> inputs, TensorType type)
{
    if (type.elements() > INT32_MAX)
        fail(ErrorCode::Unsupported, "a tensor of shape {} is over the limit of {} elements", toString(type.shape),
             INT32_MAX);

    if (std::optional<Constant> folded = foldIfConstant(primitive, inputs, type))
        nodes_.push_back({std::move(*folded), {}, std::move(type), name_});
    else
        nodes_.push_back({std::move(primitive), std::move(inputs), std::move(type), name_});
    return static_cast<Value>(nodes_.size()) - 1;
}

Value Builder::input(Input input, TensorType type)
{
    if (input.strides.empty())
        input.strides = denseStrides(type.shape);
    return add(std::move(input), {}, std::move(type));
}

Value Builder::constant(HostTensor tensor)
{
    TensorType type = tensor.type;
    return add(Constant{std::move(tensor)}, {}, std::move(type));
}

Value Builder::scalar(double value, DType dtype)
{
    return constant(HostTensor::fromReals({dtype, {}}, {value}));
}

Value Builder::elementwise(Op op, std::vector<Value> operands)
{
    const OpInfo& info = infoOf(op);
    if (static_cast<int>(operands.size()) != info.arity)
        fail(ErrorCode::BadModel, "{} takes {} operands, not {}", info.name, info.arity, operands.size());

    const DType dtype = typeOf(operands.back()).dtype;
    if ((isFloat(dtype) ? info.floatExpression : info.integerExpression) == nullptr)
        fail(ErrorCode::Unsupported, "{} is not supported for {}", info.name, toString(dtype));
    Shape shape;
    for (std::size_t i = 0; i < operands.size(); ++i)
    {
        const DType expected = op == Op::Select && i == 0 ? DType::Bool : dtype;
        if (typeOf(operands[i]).dtype != expected)
            fail(ErrorCode::BadModel, "an operand of {} is {}, not {}", info.name, toString(typeOf(operands[i]).dtype),
                 toString(expected));
        shape = broadcastShapes(shape, shapeOf(operands[i]));
    }
    return add(Elementwise{op}, std::move(operands), {isComparison(op) ? DType::Bool : dtype, shape});
}

Value Builder::withScalar(Op op, Value value, double operand)
{
    return elementwise(op, {value, scalar(operand, typeOf(value).dtype)});
}

Value Builder::cast(Value value, DType dtype)
{
    return typeOf(value).dtype == dtype ? value : add(Elementwise{Op::Cast}, {value}, {dtype, shapeOf(value)});
}

Value Builder::bitcast(Value value, DType dtype)
{
    const DType from = typeOf(value).dtype;
    if (byteSize(from) != byteSize(dtype))
        fail(ErrorCode::BadModel, "the bits of {} do not make {}", toString(from), toString(dtype));
    return from == dtype ? value : add(Elementwise{Op::Bitcast}, {value}, {dtype, shapeOf(value)});
}

std::optional<HostTensor> Builder::findConstant(Value value) const
{
    const auto* constant = node(value).as<Constant>();
    return constant != nullptr ? std::optional(constant->tensor()) : std::nullopt;
}

void Builder::replaceWithInput(Value value, int index)
{
    nodes_[value].primitive = Input{index, denseStrides(shapeOf(value))};
    nodes_[value].inputs.clear();
}

Graph Builder::splitOff(Value first, std::vector<Value> outputs)
{
    const auto begin = nodes_.begin() + first;
    Graph graph{{std::make_move_iterator(begin), std::make_move_iterator(nodes_.end())}, std::move(outputs)};
    nodes_.erase(begin, nodes_.end());
    for (Node& node : graph.nodes)
        for (Value& input : node.inputs)
            input -= first;
    for (Value& output : graph.outputs)
        output -= first;
    return withoutDeadNodes(std::move(graph));
}

Graph Builder::finish(std::vector<Value> outputs) &&
{
    return splitOff(0, std::move(outputs));
}

} // namespace xmclrt::ir
