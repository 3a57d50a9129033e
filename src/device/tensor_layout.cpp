#include "device/tensor_layout.hpp"

#include "device/handles.hpp"
#include "ir/fail.hpp"

#include <algorithm>

namespace xmclrt {

std::size_t endOf(const DeviceTensor& tensor)
{
    const Shape& shape = tensor.type.shape;
    if (elementCount(shape) == 0)
        return tensor.offset;
    const Strides strides = stridesOf(tensor);
    int64_t span = 1;
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
        span += (shape[axis] - 1) * strides[axis];
    // No buffer is this large, and the bytes of a longer span could overflow.
    constexpr int64_t longestSpan = int64_t{1} << 56;
    return tensor.offset + std::min(span, longestSpan) * byteSize(tensor.type.dtype);
}

void checkFits(cl_mem buffer, std::size_t offset, std::size_t bytes, const std::string& name)
{
    const std::size_t size = buffer != nullptr ? property<std::size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE) : 0;
    if (offset > size || bytes > size - offset)
        fail(ErrorCode::InvalidArgument, "'{}' takes {} bytes from byte {} on, but its buffer has {}", name, bytes,
             offset, size);
}

void checkStrides(const Shape& shape, const Strides& strides, const std::string& name)
{
    if (elementCount(shape) > INT32_MAX)
        fail(ErrorCode::Unsupported, "'{}', of shape {}, is over the limit of {} elements", name, toString(shape),
             INT32_MAX);
    const auto isValid = [](int64_t stride) { return stride >= 0 && stride <= INT32_MAX; };
    if (strides.size() != shape.size() || !std::all_of(strides.begin(), strides.end(), isValid))
        fail(ErrorCode::InvalidArgument, "'{}' needs a stride for each axis, from 0 to {}", name, INT32_MAX);
}

void checkLayout(const DeviceTensor& tensor, const std::string& name)
{
    const Shape& shape = tensor.type.shape;
    const Strides strides = stridesOf(tensor);
    checkStrides(shape, strides, name);
    const std::size_t size = byteSize(tensor.type.dtype);
    if (tensor.offset % size != 0)
        fail(ErrorCode::InvalidArgument, "'{}' needs an offset that is a multiple of {}", name, size);
    if (elementCount(shape) > 0)
        checkFits(tensor.buffer, tensor.offset, endOf(tensor) - tensor.offset, name);
}

void checkOwner(cl_mem buffer, const Context& context, const std::string& name)
{
    if (buffer != nullptr && property<cl_context>(clGetMemObjectInfo, buffer, CL_MEM_CONTEXT) != context.handle())
        fail(ErrorCode::InvalidArgument, "the buffer of '{}' belongs to another OpenCL context", name);
}

} // namespace xmclrt
