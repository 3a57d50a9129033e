#include "precomp.hpp"

#include "errors.hpp"
#include "inputs.hpp"
#include "tensor_types.hpp"

namespace cv::xmcl {

Location locate(Job& job, const Array& array)
{
    if (array.onDevice())
        return {job.hold(array.umat(), ACCESS_READ), array.umat().offset};
    return {job.share(array), 0};
}

xmclrt::DeviceTensor bindTensor(Job& job, const Array& array, const xmclrt::TensorInfo& input)
{
    const xmclrt::DType dtype = input.type.dtype;
    if (array.empty())
        XMCL_BAD_ARG("The array for input '%s' is empty", input.name.c_str());
    if (CV_MAT_DEPTH(array.type()) != depthFor(dtype))
        XMCL_BAD_ARG(
            "Input '%s' is %s and needs an array of %s, but got %s. %s", input.name.c_str(),
            xmclrt::toString(input.type).c_str(), depthToString(depthFor(dtype)), typeToString(array.type()).c_str(),
            array.dims() == 2 && CV_MAT_DEPTH(array.type()) == CV_8U ? "To pass a frame, call GraphParams::setImage."
                                                                     : "Convert it with convertTo.");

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
