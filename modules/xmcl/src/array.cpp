#include "precomp.hpp"

#include "array.hpp"

namespace cv::xmcl {
namespace {

/// In an OpenCV built with SVM, these bits of allocatorFlags_ mark a handle that is a pointer and not a cl_mem.
constexpr int kSvmAllocation = 3 << 16;

/// A UMat has no buffer where OpenCV has no device, and its buffer is off limits while a getMat() result lives.
bool hasUsableBuffer(const UMatData& data)
{
    return data.handle && data.refcount == 0 && (data.allocatorFlags_ & kSvmAllocation) == 0;
}

} // namespace

Array::Array(InputArray arrays, int index)
{
    if (arrays.isUMat() || arrays.isUMatVector())
        umat_ = arrays.getUMat(index);
    if (umat_.empty() || !hasUsableBuffer(*umat_.u))
        mat_ = arrays.getMat(index);
}

bool isArrayList(InputArray arrays)
{
    return arrays.isMatVector() || arrays.isUMatVector() || arrays.kind() == _InputArray::STD_ARRAY_MAT;
}

} // namespace cv::xmcl
