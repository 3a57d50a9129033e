#ifndef OPENCV_XMCL_TEST_PRECOMP_HPP
#define OPENCV_XMCL_TEST_PRECOMP_HPP

#ifdef XMCL_STANDALONE
// An installed OpenCV has no opencv_ts, which is GoogleTest of an older version with some additions.
#include <gtest/gtest.h>
#undef INSTANTIATE_TEST_CASE_P
#define INSTANTIATE_TEST_CASE_P INSTANTIATE_TEST_SUITE_P
#else
#include "opencv2/ts.hpp"
#endif

#include "opencv2/core/ocl.hpp"
#include "opencv2/imgproc.hpp"
#include "opencv2/xmcl.hpp"

namespace opencv_test {
using namespace cv;
using namespace cv::xmcl;
} // namespace opencv_test

#include "test_common.hpp"
#include "test_models.hpp"

#endif
