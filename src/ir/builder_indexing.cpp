// The primitives that take or give positions.
#include "ir/addressing.hpp"
#include "ir/builder.hpp"
#include "ir/fail.hpp"

#include <numeric>
#include <utility>

namespace xmclrt::ir {
namespace {

/// For each element of the scatter's result, its position in the data followed by the updates.
std::vector<int64_t> scatterSources(const Shape& data, const HostTensor& indices, int axis)
{
    std::vector<int64_t> sources(elementCount(data));
    std::iota(sources.begin(), sources.end(), 0);
    const std::vector<int64_t> positions = indices.toIntegers();
    Addressing line{0, denseStrides(data)};
    const int64_t stride = std::exchange(line.strides[axis], 0);
    std::size_t update = 0;
    forEachOffset(indices.type.shape, line, [&](int64_t offset) {
        sources[offset + (positions[update] + data[axis]) % data[axis] * stride] =
            static_cast<int64_t>(sources.size() + update);
        ++update;
    });
    return sources;
}

} // namespace

void Builder::checkIndices(Value data, Value indices, int axis) const
{
    checkAxis(data, axis);
    const TensorType& type = typeOf(indices);
    if (type.dtype != DType::I32 && type.dtype != DType::I64)
        fail(ErrorCode::BadModel, "indices must be int32 or int64, not {}", toString(type.dtype));
    const int64_t length = shapeOf(data)[axis];
    if (length == 0 && type.elements() > 0)
        fail(ErrorCode::BadModel, "there is nothing to index in a tensor of shape {}", toString(shapeOf(data)));
    if (const std::optional<HostTensor> constant = findConstant(indices))
        for (const int64_t position : constant->toIntegers())
            if (position < -length || position >= length)
                fail(ErrorCode::BadModel, "index {} is outside an axis of {}", position, length);
}

void Builder::checkElementIndices(Value data, Value indices, int axis) const
{
    checkIndices(data, indices, axis);
    bool fits = typeOf(indices).rank() == typeOf(data).rank();
    for (int other = 0; fits && other < typeOf(data).rank(); ++other)
        fits = other == axis || shapeOf(indices)[other] <= shapeOf(data)[other];
    if (!fits)
        fail(ErrorCode::BadModel, "indices of shape {} do not fit data of shape {}", toString(shapeOf(indices)),
             toString(shapeOf(data)));
}

Value Builder::gather(Value data, Value indices, int axis)
{
    checkIndices(data, indices, axis);
    Shape shape = shapeOf(data);
    const int64_t length = shape[axis];
    shape.insert(shape.erase(shape.begin() + axis), shapeOf(indices).begin(), shapeOf(indices).end());
    if (const std::optional<HostTensor> constant = findConstant(indices); constant && constant->type.elements() == 1)
        return reshape(slice(data, axis, (constant->toIntegers()[0] + length) % length, 1), shape);
    return add(Gather{axis}, {data, indices}, {typeOf(data).dtype, shape});
}

Value Builder::gatherElements(Value data, Value indices, int axis)
{
    checkElementIndices(data, indices, axis);
    return add(Gather{axis, typeOf(data).rank() > 1}, {data, indices}, {typeOf(data).dtype, shapeOf(indices)});
}

Value Builder::scatter(Value data, Value indices, Value updates, const Scatter& scatter)
{
    checkElementIndices(data, indices, scatter.axis);
    const TensorType& type = typeOf(data);
    if (typeOf(updates) != TensorType{type.dtype, shapeOf(indices)})
        fail(ErrorCode::BadModel, "the updates must be {} {}, not {}", toString(type.dtype), toString(shapeOf(indices)),
             toString(typeOf(updates)));
    if (typeOf(updates).elements() == 0)
        return data;

    // Known indices say where each result comes from, and a gather can spread over the whole device.
    const std::optional<HostTensor> constant = findConstant(indices);
    if (!constant || scatter.combine)
        return add(scatter, {data, indices, updates}, type);
    const Value both = concat({reshape(data, {type.elements()}), reshape(updates, {typeOf(updates).elements()})}, 0);
    return gather(both,
                  this->constant(HostTensor::fromIntegers({DType::I32, type.shape},
                                                          scatterSources(type.shape, *constant, scatter.axis))),
                  0);
}

Value Builder::topK(Value value, const TopK& topK, int64_t count)
{
    checkAxis(value, topK.axis);
    Shape shape = shapeOf(value);
    if (count < 0 || count > shape[topK.axis])
        fail(ErrorCode::BadModel, "an axis of {} has no {} best elements", shape[topK.axis], count);
    shape[topK.axis] = count;
    return add(topK, {value}, {DType::I64, shape});
}

} // namespace xmclrt::ir
