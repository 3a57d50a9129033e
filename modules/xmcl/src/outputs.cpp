#include "precomp.hpp"

#include "errors.hpp"
#include "outputs.hpp"
#include "tensor_types.hpp"

namespace cv::xmcl {
namespace {

/// UMat::copyTo cannot write a region with more than three axes.
void copyOnDevice(Job& job, const xmclrt::DeviceTensor& from, const UMat& to)
{
    const cl_mem buffer = job.hold(to, ACCESS_WRITE);
    if (to.isContinuous())
        return checkOpenCL(
            clEnqueueCopyBuffer(job.queue(), from.buffer, buffer, 0, to.offset, from.type.bytes(), 0, nullptr, nullptr),
            "clEnqueueCopyBuffer");

    const int rowAxis = to.dims - 2;
    const size_t rows = to.size[rowAxis];
    const size_t rowBytes = to.size[rowAxis + 1] * to.elemSize();
    const size_t pitch = to.step[rowAxis];
    for (size_t plane = 0; plane < from.type.bytes() / (rows * rowBytes); ++plane)
    {
        size_t offset = to.offset;
        size_t rest = plane;
        for (int axis = rowAxis - 1; axis >= 0; rest /= to.size[axis--])
            offset += rest % to.size[axis] * to.step[axis];
        const size_t fromOrigin[] = {0, plane * rows, 0};
        const size_t toOrigin[] = {offset % pitch, offset / pitch, 0};
        const size_t region[] = {rowBytes, rows, 1};
        checkOpenCL(clEnqueueCopyBufferRect(job.queue(), from.buffer, buffer, fromOrigin, toOrigin, region, rowBytes, 0,
                                            pitch, 0, 0, nullptr, nullptr),
                    "clEnqueueCopyBufferRect");
    }
}

void copyToHost(Job& job, const xmclrt::DeviceTensor& from, const Mat& to)
{
    const auto read = [&](void* data) { xmclrt::readBuffer(job.queue(), from.buffer, 0, from.type.bytes(), data); };
    if (!needsConversion(from.type.dtype) && to.isContinuous())
        return read(to.data);

    std::vector<std::byte> bytes(from.type.bytes());
    read(bytes.data());
    if (needsConversion(from.type.dtype))
        convertToArray(xmclrt::HostTensor::fromBytes(from.type, std::move(bytes)), to);
    else
        Mat(sizesFor(from.type.shape), to.type(), bytes.data()).copyTo(to);
}

} // namespace

Outputs::Outputs(Job& job, OutputArrayOfArrays arrays, const std::vector<xmclrt::TensorType>& types) : job_(job)
{
    const int count = static_cast<int>(types.size());
    const bool isList = isArrayList(arrays);
    if (isList)
        arrays.create(count, 1, depthFor(types.at(0).dtype));
    else if (count != 1 || !arrays.needed())
        CV_Error_(Error::StsBadArg, ("The graph has %d output(s). Pass a vector of Mats or UMats for them, or choose "
                                     "one in GraphParams::outputs.",
                                     count));

    for (int i = 0; i < count; ++i)
    {
        const int index = isList ? i : -1;
        const std::vector<int> sizes = sizesFor(types[i].shape);
        arrays.create(static_cast<int>(sizes.size()), sizes.data(), depthFor(types[i].dtype), index);
        bind(Array(arrays, index), types[i]);
    }
}

void Outputs::bind(const Array& array, const xmclrt::TensorType& type)
{
    // A temporary UMat may lie over the same host memory as an input, under another handle.
    const bool mayOverlap = array.onDevice() && (job_.holds(array.umat()) || array.umat().u->tempUMat());
    if (array.onDevice() && array.isContinuous() && !mayOverlap && !needsConversion(type.dtype))
    {
        tensors_.push_back({type, job_.hold(array.umat(), ACCESS_WRITE), array.umat().offset, {}});
        return;
    }
    tensors_.push_back({type, job_.takeScratch(type.bytes()), 0, {}});
    if (!array.empty())
        detours_.push_back({tensors_.back(), array});
}

void Outputs::deliver()
{
    for (const auto& [from, to] : detours_)
    {
        if (!to.onDevice())
            copyToHost(job_, from, to.mat());
        else if (needsConversion(from.type.dtype))
            copyToHost(job_, from, to.umat().getMat(ACCESS_WRITE));
        else
            copyOnDevice(job_, from, to.umat());
    }
}

} // namespace cv::xmcl
