#include "precomp.hpp"

#include "errors.hpp"
#include "inputs.hpp"
#include "tensor_types.hpp"

namespace cv::xmcl {
namespace {

struct Location
{
    cl_mem buffer;
    size_t offset;
};

Location locate(Job& job, const Array& array)
{
    if (array.onDevice())
        return {job.hold(array.umat(), ACCESS_READ), array.umat().offset};
    return {job.share(array.mat(), spanInBytes(array)), 0};
}

bool isFrame(const Array& array)
{
    return array.dims() == 2 && (array.type() == CV_8UC1 || array.type() == CV_8UC3 || array.type() == CV_8UC4);
}

} // namespace

xmclrt::Frame bindFrame(Job& job, const Array& frame)
{
    if (frame.empty())
        XMCL_BAD_ARG("The frame is empty. Check that the image or video was read.");
    if (!isFrame(frame))
        XMCL_BAD_ARG("A frame must be a 2-D array of CV_8UC1, CV_8UC3 or CV_8UC4, but this is a %d-D array of %s",
                     frame.dims(), typeToString(frame.type()).c_str());
    const Location location = locate(job, frame);
    return {location.buffer, location.offset, frame.step(0), frame.size(1), frame.size(0), CV_MAT_CN(frame.type())};
}

xmclrt::DeviceTensor bindTensor(Job& job, const Array& array, const xmclrt::TensorInfo& input)
{
    const xmclrt::DType dtype = input.type.dtype;
    if (array.empty())
        XMCL_BAD_ARG("The array for input '%s' is empty", input.name.c_str());
    if (CV_MAT_DEPTH(array.type()) != depthFor(dtype))
        XMCL_BAD_ARG("Input '%s' is %s and needs an array of %s, but got %s. %s", input.name.c_str(),
                     xmclrt::toString(input.type).c_str(), depthToString(depthFor(dtype)),
                     typeToString(array.type()).c_str(),
                     isFrame(array) ? "To pass a frame, call GraphParams::setImage." : "Convert it with convertTo.");

    const TensorLayout layout = layoutOf(array, input.hasShape ? std::optional(input.type.rank()) : std::nullopt);
    const xmclrt::TensorType type{dtype, layout.shape};
    if (needsConversion(dtype))
    {
        const xmclrt::HostTensor tensor =
            convertToTensor(array.onDevice() ? array.umat().getMat(ACCESS_READ) : array.mat(), type);
        return {type, job.upload(tensor.data.get(), type.bytes()), 0, {}};
    }
    const Location location = locate(job, array);
    return {type, location.buffer, location.offset, array.isContinuous() ? xmclrt::Strides() : layout.strides};
}

} // namespace cv::xmcl
