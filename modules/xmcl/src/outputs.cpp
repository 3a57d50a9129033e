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

std::vector<OutputType> outputTypesOf(const xmclrt::Graph& graph, const std::vector<xmclrt::TensorType>& types)
{
    const std::vector<std::string> names = graph.outputNames();
    std::vector<OutputType> seen;
    for (const xmclrt::TensorType& type : types)
    {
        const bool isImage = seen.size() < names.size() && graph.options().imageOutputs.count(names[seen.size()]) != 0;
        xmclrt::Shape& shape = seen.emplace_back(OutputType{type, isImage && type.shape[3] > 1}).type.shape;
        if (isImage && shape[3] == 1)
            shape.pop_back();
        if (isImage && shape[0] == 1)
            shape.erase(shape.begin());
    }
    return seen;
}

std::vector<Array> createOutputs(OutputArrayOfArrays arrays, const std::vector<OutputType>& types)
{
    const int count = static_cast<int>(types.size());
    const bool isList = isArrayList(arrays);
    if (isList)
        arrays.create(count, 1, depthFor(types.at(0).type.dtype));
    else if (count != 1 || !arrays.needed())
        XMCL_BAD_ARG("The graph has %d output(s). Pass a vector of Mats or UMats for them, or choose "
                     "one in GraphParams::outputs.",
                     count);

    std::vector<Array> created;
    for (int i = 0; i < count; ++i)
    {
        const int index = isList ? i : -1;
        const auto& [type, hasChannels] = types[i];
        const std::vector<int> sizes = sizesFor({type.shape.begin(), type.shape.end() - (hasChannels ? 1 : 0)});
        const int channels = hasChannels ? static_cast<int>(type.shape.back()) : 1;
        arrays.create(static_cast<int>(sizes.size()), sizes.data(), CV_MAKETYPE(depthFor(type.dtype), channels), index);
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

std::vector<xmclrt::DeviceTensor> Outputs::add(OutputArrayOfArrays arrays, const std::vector<OutputType>& types)
{
    std::vector<xmclrt::DeviceTensor> tensors;
    for (const Array& array : createOutputs(arrays, types))
    {
        const xmclrt::TensorType& type = types[tensors.size()].type;
        // A temporary UMat may lie over the same host memory as an input, under another handle.
        const bool mayOverlap = array.onDevice() && (job_.holds(array.umat()) || array.umat().u->tempUMat());
        if (array.onDevice() && array.isContinuous() && !mayOverlap && !needsConversion(type.dtype))
            tensors.push_back({type, job_.hold(array.umat(), ACCESS_WRITE), array.umat().offset, {}});
        else
            detours_.push_back({tensors.emplace_back(addScratch(type)), array});
    }
    return tensors;
}

xmclrt::DeviceTensor Outputs::addScratch(const xmclrt::TensorType& type)
{
    return {type, taken_.emplace_back(scratch_.take(job_.target().context, type.bytes())).handle(), 0, {}};
}

void Outputs::deliverDetours()
{
    for (const auto& [from, to] : detours_)
        deliver(job_, job_.queue(), from, to);
}

} // namespace cv::xmcl
