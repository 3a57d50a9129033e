#ifndef OPENCV_XMCL_HPP
#define OPENCV_XMCL_HPP

#include "opencv2/xmcl/classifier.hpp"
#include "opencv2/xmcl/context.hpp"
#include "opencv2/xmcl/detector.hpp"
#include "opencv2/xmcl/device.hpp"
#include "opencv2/xmcl/error.hpp"
#include "opencv2/xmcl/frame.hpp"
#include "opencv2/xmcl/future.hpp"
#include "opencv2/xmcl/graph.hpp"
#include "opencv2/xmcl/memory.hpp"
#include "opencv2/xmcl/model.hpp"
#include "opencv2/xmcl/params.hpp"
#include "opencv2/xmcl/program.hpp"
#include "opencv2/xmcl/scheduler.hpp"
#include "opencv2/xmcl/segmenter.hpp"
#include "opencv2/xmcl/svm.hpp"

/** @defgroup xmcl Neural networks on OpenCL devices

xmcl runs an ONNX or TFLite model on OpenCV's frames. A frame goes in as a cv::UMat. Resizing, normalising, the
network, box decoding and non-maximum suppression all happen on the device, and only the answers come back.

@code
Ptr<xmcl::Model> model = xmcl::readModel("yolox_nano.onnx");
Ptr<xmcl::Detector> detector = xmcl::Detector::create(model, xmcl::DetectorParams::preset("yolox"));
std::vector<xmcl::Detection> found;
while (capture.read(frame))
    detector->detect(frame, found);
@endcode

Work goes on the calling thread's OpenCL context and queue, so it is ordered with the `cv::` calls around it. Where
OpenCV has no OpenCL device, xmcl opens the best one itself and leaves OpenCV's state alone. Nothing touches a device
until the first frame, which also compiles the kernels. Every error is a cv::Exception with an ErrorCode.
*/

#endif
