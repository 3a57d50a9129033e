#pragma once

#include <opencv2/xmcl.hpp>

namespace xmcl_command {

void drawDetection(cv::Mat& frame, const cv::xmcl::Detection& detection, const std::string& label);
/// Writes line number `rank` of a list in the top left corner.
void drawClassification(cv::Mat& frame, const cv::xmcl::Classification& guess, const std::string& label, int rank);
/// Tints all but class 0.
void drawSegments(cv::Mat& frame, const cv::Mat_<ushort>& classIds);

} // namespace xmcl_command
