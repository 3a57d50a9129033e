#pragma once

#include "opencv2/xmcl/model.hpp"
#include "xmclrt/model.hpp"

namespace cv::xmcl {

/// The runtime's model behind one that readModel() returned. Throws if xmcl cannot run it.
std::shared_ptr<const xmclrt::Model> runnableModel(const Ptr<Model>& model);

} // namespace cv::xmcl
