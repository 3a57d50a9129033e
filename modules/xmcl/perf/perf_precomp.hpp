#ifndef OPENCV_XMCL_PERF_PRECOMP_HPP
#define OPENCV_XMCL_PERF_PRECOMP_HPP

#include "opencv2/core/ocl.hpp"
#include "opencv2/ts.hpp"
#include "opencv2/xmcl.hpp"

namespace opencv_test {
using namespace cv::xmcl;
using namespace perf;
} // namespace opencv_test

#include "../test/best_device.hpp"
#include "../test/test_models.hpp"

#endif
