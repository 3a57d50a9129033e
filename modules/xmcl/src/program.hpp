#pragma once

#include "opencv2/xmcl/program.hpp"
#include "xmclrt/custom_operator.hpp"

namespace cv::xmcl {

xmclrt::CustomOperators toRuntime(const std::map<String, CustomOperator>& operators);

} // namespace cv::xmcl
