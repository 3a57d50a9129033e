#include "precomp.hpp"

#include "array.hpp"
#include "errors.hpp"

namespace cv::xmcl {
Array::Array(InputArray arrays, int index)
{
    if (arrays.isUMat() || arrays.isUMatVector())
        umat_ = arrays.getUMat(index);
    const UMatData* data = umat_.empty() ? nullptr : umat_.u;
    if (data && data->refcount > 0 && !data->data)
        XMCL_BAD_ARG("A HostView of the UMat is still alive. Use its Mat, or end it first.");
    // A UMat has no handle where OpenCV has no device, and its handle is off limits while a getMat() result lives.
    if (!data || !data->handle || data->refcount > 0)
        mat_ = arrays.getMat(index);
}

bool isOpenCVSvm(const UMat& array)
{
    constexpr int svmAllocationFlags = 3 << 16;
    return (array.u->allocatorFlags_ & svmAllocationFlags) != 0;
}

size_t spanInBytes(const Array& array)
{
    size_t bytes = CV_ELEM_SIZE(array.type());
    for (int axis = 0; axis < array.dims(); ++axis)
        bytes += (array.size(axis) - 1) * array.step(axis);
    return bytes;
}

bool isArrayList(InputArray arrays)
{
    return arrays.isMatVector() || arrays.isUMatVector() || arrays.kind() == _InputArray::STD_ARRAY_MAT;
}

} // namespace cv::xmcl
