// Turns the caller's arrays into the runtime's arguments. An array must outlive the job.
#pragma once

#include "array.hpp"
#include "job.hpp"
#include "xmclrt/graph.hpp"

namespace cv::xmcl {

xmclrt::Frame bindFrame(Job& job, const Array& frame);
xmclrt::DeviceTensor bindTensor(Job& job, const Array& array, const xmclrt::TensorInfo& input);

} // namespace cv::xmcl
