#pragma once

#include "opencv2/xmcl/classifier.hpp"
#include "xmclrt/tasks.hpp"

namespace cv::xmcl {

std::vector<Detection> toOpenCV(const std::vector<xmclrt::Detection>& found);
std::vector<Classification> toOpenCV(const std::vector<xmclrt::Classification>& best);

} // namespace cv::xmcl
