#pragma once

#include "opencv2/xmcl/model.hpp"
#include "xmclrt/graph.hpp"
#include "xmclrt/preset.hpp"

namespace cv::xmcl {

xmclrt::Precision toRuntime(Precision precision);
xmclrt::SvmAccess toRuntime(AccessFlag access);
xmclrt::InputShapes toRuntime(const std::map<String, std::vector<int>>& shapes);
xmclrt::ImageOptions toRuntime(const ImageParams& params);
ImageParams toOpenCV(const xmclrt::ImageOptions& options);

/// These throw if the preset is unknown, or is for another task.
xmclrt::Preset checkedFor(Task task, xmclrt::Preset preset);
xmclrt::Preset findPreset(const String& name, Task task);
xmclrt::Preset findPreset(const Ptr<Model>& model, Task task);

String labelOf(const std::vector<String>& labels, int classId);

} // namespace cv::xmcl
