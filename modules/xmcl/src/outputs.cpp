#include "precomp.hpp"

#include "errors.hpp"
#include "outputs.hpp"
#include "tensor_types.hpp"

namespace cv::xmcl {
namespace {

void convertOnHost(cl_command_queue queue, const xmclrt::DeviceTensor& from, const Mat& to)
{
    std::vector<std::byte> bytes(from.type.bytes());
    xmclrt::readBuffer(queue, from.buffer, from.offset, bytes.size(), bytes.data());
    convertToArray(xmclrt::HostTensor::fromBytes(from.type, std::move(bytes)), to);
}

} // namespace

std::vector<Array> createOutputs(OutputArrayOfArrays arrays, const std::vector<xmclrt::TensorType>& types)
{
    const int count = static_cast<int>(types.size());
    const bool isList = isArrayList(arrays);
    if (isList)
        arrays.create(count, 1, depthFor(types.at(0).dtype));
    else if (count != 1 || !arrays.needed())
        XMCL_BAD_ARG("The graph has %d output(s). Pass a vector of Mats or UMats for them, or choose "
                     "one in GraphParams::outputs.",
                     count);

    std::vector<Array> created;
    for (int i = 0; i < count; ++i)
    {
        const int index = isList ? i : -1;
        const std::vector<int> sizes = sizesFor(types[i].shape);
        arrays.create(static_cast<int>(sizes.size()), sizes.data(), depthFor(types[i].dtype), index);
        created.emplace_back(arrays, index);
    }
    return created;
}

void deliver(Job& job, cl_command_queue hostQueue, const xmclrt::DeviceTensor& from, const Array& to)
{
    if (to.empty())
        return;
    if (needsConversion(from.type.dtype))
        return convertOnHost(hostQueue, from, to.onDevice() ? to.umat().getMat(ACCESS_WRITE) : to.mat());
    const xmclrt::Strides strides = layoutOf(to, from.type.rank()).strides;
    if (to.onDevice())
        xmclrt::copyTensor(
            job.queue(), from,
            xmclrt::DeviceTensor{from.type, job.hold(to.umat(), ACCESS_WRITE), to.umat().offset, strides});
    else
        xmclrt::copyTensor(hostQueue, from, xmclrt::HostArray{from.type, to.mat().data, strides});
}

Outputs::Outputs(Job& job, OutputArrayOfArrays arrays, const std::vector<xmclrt::TensorType>& types) : job_(job)
{
    for (const Array& array : createOutputs(arrays, types))
    {
        const xmclrt::TensorType& type = types[tensors_.size()];
        // A temporary UMat may lie over the same host memory as an input, under another handle.
        const bool mayOverlap = array.onDevice() && (job.holds(array.umat()) || array.umat().u->tempUMat());
        if (array.onDevice() && array.isContinuous() && !mayOverlap && !needsConversion(type.dtype))
        {
            tensors_.push_back({type, job.hold(array.umat(), ACCESS_WRITE), array.umat().offset, {}});
            continue;
        }
        tensors_.push_back({type, job.takeScratch(type.bytes()).handle(), 0, {}});
        detours_.push_back({tensors_.back(), array});
    }
}

void Outputs::deliverDetours()
{
    for (const auto& [from, to] : detours_)
        deliver(job_, job_.queue(), from, to);
}

} // namespace cv::xmcl
