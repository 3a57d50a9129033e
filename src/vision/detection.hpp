#pragma once

#include "vision/image_input.hpp"
#include "xmclrt/tasks.hpp"

namespace xmclrt::vision {

/// Throws unless the thresholds are valid and the model has the outputs that the head names.
void checkDetectionOptions(const DetectionOptions& options, const ModelInfo& model);

/// Decodes all the model's outputs, applies the threshold and suppresses overlaps. The result's first row starts with
/// the number of boxes, and a row for each follows, the best first.
ir::Value addDetectionHead(ir::Builder& builder, const DetectionOptions& options, const ModelInfo& model,
                           const std::vector<ir::Value>& outputs, const ImageSize& inputSize);

/// One such row, mapped back to the frame.
Detection readDetection(const float* record, std::size_t recordSize, const Placement& placement, const Frame& frame);

} // namespace xmclrt::vision
