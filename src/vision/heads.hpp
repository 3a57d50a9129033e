// The nodes that turn a model's outputs into a task's results, for one frame.
#pragma once

#include "vision/image_input.hpp"
#include "xmclrt/preset.hpp"

namespace xmclrt::vision {

/// What a head has to work with.
struct ModelOutputs
{
    const ModelInfo& model;
    /// All of the model's, in its order.
    std::vector<ir::Value> values;
    ImageSize inputSize;
    ir::Value region;
};

/// Throws unless the options are valid and the model has the outputs that they name.
void checkDetectionOptions(const DetectionOptions& options, const ModelInfo& model);

/// Gives the table of xmclrt/tasks.hpp and, if the head has masks, their prototypes with the channels last.
std::vector<ir::Value> addHead(ir::Builder& builder, const DetectionOptions& options, const ModelOutputs& outputs);
/// Gives 1 x count x 2: each class and its score.
std::vector<ir::Value> addHead(ir::Builder& builder, const ClassificationOptions& options, const ModelOutputs& outputs);
/// Gives 1 x height x width x classes: the scores, or the one probability, at the model's resolution.
std::vector<ir::Value> addHead(ir::Builder& builder, const SegmentationOptions& options, const ModelOutputs& outputs);

/// Along the last axis.
ir::Value activate(ir::Builder& builder, Activation activation, ir::Value value);

/// How many classes a detector has, if its model declares that.
std::optional<int64_t> declaredClassCount(const DetectionHead& head, const ModelInfo& model);

} // namespace xmclrt::vision
