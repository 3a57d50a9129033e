// Copies to, from and within a device.
#include "device/check.hpp"
#include "device/tensor_layout.hpp"
#include "ir/addressing.hpp"
#include "ir/fail.hpp"

#include <array>

namespace xmclrt {
namespace {

using Triple = std::array<std::size_t, 3>;

/// Rows of bytes at even distances, as OpenCL's rectangle calls take them. Index 0 is the source and 1 the destination.
struct Rectangle
{
    Triple region{0, 1, 1};
    std::array<std::size_t, 2> pitches{};
    std::array<std::size_t, 2> offsets{};

    bool isOneRow() const { return region[1] == 1; }
    Triple origin(int side) const { return {offsets[side] % pitches[side], offsets[side] / pitches[side], 0}; }
};

/// Covers two tensors of one shape with as few rectangles as their innermost axes allow.
template <typename From, typename To, typename Copy>
void forEachRectangle(const From& from, const To& to, std::array<std::size_t, 2> firstBytes, Copy copy)
{
    if (from.type != to.type)
        fail(ErrorCode::InvalidArgument, "cannot copy a tensor of {} to one of {}", toString(from.type),
             toString(to.type));
    const std::array strides{stridesOf(from), stridesOf(to)};
    checkStrides(from.type.shape, strides[0], "the source");
    checkStrides(to.type.shape, strides[1], "the destination");
    if (from.type.elements() == 0)
        return;

    Shape outer = from.type.shape;
    // Takes the last axes off `outer` while they go on evenly from `steps`, and returns how many elements they hold.
    const auto takeRun = [&](const std::array<int64_t, 2>& steps) {
        int64_t length = 1;
        for (; !outer.empty(); outer.pop_back())
        {
            const std::size_t axis = outer.size() - 1;
            if (outer[axis] > 1 && (strides[0][axis] != steps[0] * length || strides[1][axis] != steps[1] * length))
                break;
            length *= outer[axis];
        }
        return length;
    };
    const int64_t rowLength = takeRun({1, 1});
    std::array<int64_t, 2> pitches{rowLength, rowLength};
    if (const std::size_t axis = outer.size() - 1;
        !outer.empty() && std::min(strides[0][axis], strides[1][axis]) >= rowLength)
        pitches = {strides[0][axis], strides[1][axis]};
    const auto rows = static_cast<std::size_t>(takeRun(pitches));

    const std::size_t size = byteSize(from.type.dtype);
    std::array<std::vector<std::size_t>, 2> offsets;
    for (int side = 0; side < 2; ++side)
        ir::forEachOffset(outer, {0, strides[side]},
                          [&](int64_t offset) { offsets[side].push_back(firstBytes[side] + offset * size); });
    for (std::size_t i = 0; i < offsets[0].size(); ++i)
        copy(Rectangle{
            {rowLength * size, rows, 1}, {pitches[0] * size, pitches[1] * size}, {offsets[0][i], offsets[1][i]}});
}

std::byte* bytesOf(const HostArray& array)
{
    if (array.data == nullptr && array.type.elements() > 0)
        fail(ErrorCode::InvalidArgument, "the host array has no memory");
    return static_cast<std::byte*>(array.data);
}

constexpr Triple noOrigin{};

} // namespace

void copyTensor(cl_command_queue queue, const HostArray& from, const DeviceTensor& to)
{
    checkLayout(to, "the destination");
    const std::byte* host = bytesOf(from);
    forEachRectangle(from, to, {0, to.offset}, [&](const Rectangle& part) {
        if (part.isOneRow())
            return writeBuffer(queue, to.buffer, part.offsets[1], part.region[0], host + part.offsets[0]);
        check(clEnqueueWriteBufferRect(queue, to.buffer, CL_TRUE, part.origin(1).data(), noOrigin.data(),
                                       part.region.data(), part.pitches[1], 0, part.pitches[0], 0,
                                       host + part.offsets[0], 0, nullptr, nullptr),
              "clEnqueueWriteBufferRect");
    });
    finish(queue);
}

void copyTensor(cl_command_queue queue, const DeviceTensor& from, const HostArray& to)
{
    checkLayout(from, "the source");
    std::byte* host = bytesOf(to);
    forEachRectangle(from, to, {from.offset, 0}, [&](const Rectangle& part) {
        if (part.isOneRow())
            return readBuffer(queue, from.buffer, part.offsets[0], part.region[0], host + part.offsets[1]);
        check(clEnqueueReadBufferRect(queue, from.buffer, CL_TRUE, part.origin(0).data(), noOrigin.data(),
                                      part.region.data(), part.pitches[0], 0, part.pitches[1], 0,
                                      host + part.offsets[1], 0, nullptr, nullptr),
              "clEnqueueReadBufferRect");
    });
}

void copyTensor(cl_command_queue queue, const DeviceTensor& from, const DeviceTensor& to)
{
    checkLayout(from, "the source");
    checkLayout(to, "the destination");
    forEachRectangle(from, to, {from.offset, to.offset}, [&](const Rectangle& part) {
        if (part.isOneRow())
            return check(clEnqueueCopyBuffer(queue, from.buffer, to.buffer, part.offsets[0], part.offsets[1],
                                             part.region[0], 0, nullptr, nullptr),
                         "clEnqueueCopyBuffer");
        check(clEnqueueCopyBufferRect(queue, from.buffer, to.buffer, part.origin(0).data(), part.origin(1).data(),
                                      part.region.data(), part.pitches[0], 0, part.pitches[1], 0, 0, nullptr, nullptr),
              "clEnqueueCopyBufferRect");
    });
}

void readBuffer(cl_command_queue queue, cl_mem buffer, std::size_t offset, std::size_t bytes, void* destination)
{
    if (bytes == 0)
        finish(queue);
    else
        checkExecution(clEnqueueReadBuffer(queue, buffer, CL_TRUE, offset, bytes, destination, 0, nullptr, nullptr),
                       "clEnqueueReadBuffer");
}

void writeBuffer(cl_command_queue queue, cl_mem buffer, std::size_t offset, std::size_t bytes, const void* source)
{
    if (bytes != 0)
        check(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, offset, bytes, source, 0, nullptr, nullptr),
              "clEnqueueWriteBuffer");
    // A blocking write promises only that the source may be reused.
    finish(queue);
}

void finish(cl_command_queue queue)
{
    checkExecution(clFinish(queue), "clFinish");
}

} // namespace xmclrt
