#pragma once

#include "vision/image_input.hpp"
#include "xmclrt/graph.hpp"

#include <optional>

namespace xmclrt::exec {

/// All about one input that a plan depends on.
struct InputSignature
{
    /// What the model sees. In a batch, that is one item.
    TensorType type;
    Strides strides;
    /// How many items a model that declares one is given.
    int64_t batch = 1;
    /// Set where the input is made from frames.
    std::optional<vision::FrameKind> frames;

    /// Crops and staged frames are a batch however few they are.
    bool isBatch() const { return frames ? !frames->batchedParts().empty() : batch > 1; }

    bool operator==(const InputSignature& other) const
    {
        return type == other.type && strides == other.strides && batch == other.batch && frames == other.frames;
    }
};

using Signature = std::vector<InputSignature>;

/// A graph has this many inputs for each of the model's: the tensor itself, or the parts of an image.
constexpr int partsPerInput = vision::ImageParts;

std::vector<std::string> outputNamesOf(const ModelInfo& model, const GraphOptions& options);

bool hasFixedShape(const TensorInfo& input);

/// Throws unless a tensor of this type is what the model declares, or a batch of that.
InputSignature tensorSignature(const TensorInfo& declared, const TensorType& given, const Strides& strides);

/// The input as if the model declared this shape. A first size of 1 stays, since batching does not change the model.
TensorInfo withShape(TensorInfo declared, const Shape& shape);

/// The model's inputs with the options' shapes. Throws if the options do not fit the model.
std::vector<TensorInfo> declaredInputs(const Model& model, const GraphOptions& options);

/// That of row-major inputs of these shapes, or of their declared ones.
Signature signatureFor(const std::vector<TensorInfo>& declared, const GraphOptions& options, const InputShapes& shapes);

/// Throws unless the tensors are row-major, of these types, and lie within their buffers.
void checkOutputs(const std::vector<DeviceTensor>& outputs, const std::vector<TensorType>& types,
                  const Context& context);

} // namespace xmclrt::exec
