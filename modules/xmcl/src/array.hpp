#pragma once

#include "opencv2/core.hpp"

namespace cv::xmcl {

/// One of the caller's arrays: a UMat that kernels can reach, or else host memory.
class Array
{
public:
    /// `index` picks from a vector of arrays, and is -1 for a single one.
    explicit Array(InputArray arrays, int index = -1);

    bool onDevice() const { return !umat_.empty() && mat_.empty(); }
    /// Only for an array on the device.
    const UMat& umat() const { return umat_; }
    /// Only for an array on the host.
    const Mat& mat() const { return mat_; }

    bool empty() const { return umat_.empty() && mat_.empty(); }
    bool isContinuous() const { return onDevice() ? umat_.isContinuous() : mat_.isContinuous(); }
    int type() const { return onDevice() ? umat_.type() : mat_.type(); }
    int dims() const { return onDevice() ? umat_.dims : mat_.dims; }
    int size(int axis) const { return onDevice() ? umat_.size[axis] : mat_.size[axis]; }
    size_t step(int axis) const { return onDevice() ? umat_.step[axis] : mat_.step[axis]; }

private:
    // In this order, because a UMat must outlive the Mat that maps it.
    UMat umat_;
    Mat mat_;
};

/// In an OpenCV built with SVM, whether the UMat's handle is a pointer and not a cl_mem.
bool isOpenCVSvm(const UMat& array);

/// From the first element to the end of the last. A region's last row may have no padding after it.
size_t spanInBytes(const Array& array);

/// Whether `arrays` is a vector of Mats or UMats, and not one array.
bool isArrayList(InputArray arrays);

} // namespace cv::xmcl
