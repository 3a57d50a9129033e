#pragma once

#include "ir/builder.hpp"
#include "xmclrt/model.hpp"
#include "xmclrt/preset.hpp"

namespace xmclrt::vision {

/// Picks the best classes from a model's only output, which gets a softmax unless it ends in one. The result's first
/// row starts with their number, and a row of class and probability follows for each, the best first.
ir::Value addClassificationHead(ir::Builder& builder, const ClassificationOptions& options, const ModelInfo& model,
                                const std::vector<ir::Value>& outputs);

} // namespace xmclrt::vision
