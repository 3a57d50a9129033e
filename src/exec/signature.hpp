#pragma once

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
    /// Set where the input is made from a frame.
    std::optional<ImageOptions> image;

    bool operator==(const InputSignature& other) const
    {
        return type == other.type && strides == other.strides && batch == other.batch;
    }
};

using Signature = std::vector<InputSignature>;

bool hasFixedShape(const TensorInfo& input);

/// Throws unless a tensor of this type is what the model declares, or a batch of that.
InputSignature tensorSignature(const TensorInfo& declared, const TensorType& given, const Strides& strides);

/// The input as if the model declared this shape. A first size of 1 stays, since batching does not change the model.
TensorInfo withShape(TensorInfo declared, const Shape& shape);

/// The model's inputs with the options' shapes. Throws if the options name an input that it lacks, or one that cannot
/// take an image.
std::vector<TensorInfo> declaredInputs(const Model& model, const GraphOptions& options);

/// That of row-major inputs of these shapes, or of their declared ones.
Signature signatureFor(const std::vector<TensorInfo>& declared, const GraphOptions& options, const InputShapes& shapes);

/// Throws unless the arguments are what the inputs take, and lie within their buffers.
Signature signatureOf(const std::vector<TensorInfo>& declared, const GraphOptions& options,
                      const std::vector<Argument>& inputs, const Context& context);

/// Throws unless the tensors are row-major, of these types, and lie within their buffers.
void checkOutputs(const std::vector<DeviceTensor>& outputs, const std::vector<TensorType>& types,
                  const Context& context);

} // namespace xmclrt::exec
