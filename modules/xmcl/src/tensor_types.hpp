// All that depends on which tensor types and ranks this version of OpenCV can hold.
#pragma once

#include "array.hpp"
#include "opencv2/xmcl/program.hpp"
#include "xmclrt/tensor.hpp"

#include <optional>

namespace cv::xmcl {

/// The depth of the arrays that stand for tensors of this type.
int depthFor(xmclrt::DType dtype);
/// The element type that arrays of this depth hold.
xmclrt::DType elementTypeOf(int depth);
/// Whether such arrays hold other elements than the tensor does, so that the two functions below are needed.
bool needsConversion(xmclrt::DType dtype);

xmclrt::HostTensor convertToTensor(const Mat& array, const xmclrt::TensorType& type);
/// `array` must have the tensor's size. Throws if a value does not fit it.
void convertToArray(const xmclrt::HostTensor& tensor, const Mat& array);

TensorType toOpenCV(const xmclrt::TensorType& type);
xmclrt::TensorType toRuntime(const TensorType& type);

/// The sizes of the array that stands for a tensor of this shape.
std::vector<int> sizesFor(const xmclrt::Shape& shape);

struct TensorLayout
{
    xmclrt::Shape shape;
    xmclrt::Strides strides;
};

/// Sees an array as a tensor, with its channels as a last axis. Axes of size 1 are added or dropped to reach `rank`.
TensorLayout layoutOf(const Array& array, std::optional<int> rank);

} // namespace cv::xmcl
