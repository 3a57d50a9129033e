// Turns the caller's arrays into the runtime's arguments.
#pragma once

#include "array.hpp"
#include "job.hpp"
#include "opencv2/xmcl/frame.hpp"
#include "xmclrt/graph.hpp"

namespace cv::xmcl {

struct Location
{
    cl_mem buffer;
    size_t offset;
};

/// Where kernels can read the array.
Location locate(Job& job, const Array& array);

xmclrt::Frame bindFrame(Job& job, const Frame& frame);
/// For crops of detections on the device, this reads their number.
xmclrt::CroppedFrame bindCrops(Job& job, const Frame& frame, const Crops& crops);
xmclrt::DeviceTensor bindTensor(Job& job, const Array& array, const xmclrt::TensorInfo& input);

} // namespace cv::xmcl
