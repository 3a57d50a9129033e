// What exporters, above all Ultralytics', note in a model about its outputs.
#pragma once

#include "xmclrt/model.hpp"

#include <optional>

namespace xmclrt::vision {

/// From "names": a Python dict from class ids to names, or a list. Empty if there is none that can be read.
std::vector<std::string> classNamesIn(const ModelInfo& model);

/// From "kpt_shape": the number of keypoints, and the columns for each.
std::optional<std::pair<int, int>> keypointShapeIn(const ModelInfo& model);

} // namespace xmclrt::vision
