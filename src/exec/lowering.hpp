#pragma once

#include "ir/builder.hpp"
#include "ir/schedule.hpp"
#include "vision/image_input.hpp"
#include "xmclrt/graph.hpp"

#include <functional>
#include <optional>

namespace xmclrt::exec {

/// All about one input that a plan depends on.
struct InputSignature
{
    TensorType type;
    Strides strides;
    /// Set where the input is made from a frame.
    std::optional<ImageOptions> image;
    /// Set where a shape depends on the input's contents.
    std::optional<HostTensor> value;

    bool operator==(const InputSignature& other) const;
};

using Signature = std::vector<InputSignature>;

/// Turns a model's outputs into a task's results.
using Head = std::function<std::vector<ir::Value>(ir::Builder& builder, const Signature& signature,
                                                  const std::vector<ir::Value>& outputs)>;

/// Throws unless a tensor of this type is what the model declares.
void checkInput(const TensorInfo& declared, const TensorType& given);

/// The whole computation for these inputs, simplified. Input i is the model's; where that is a frame, input
/// signature.size() + i is its geometry.
ir::Graph lower(const Model& model, const Signature& signature, const std::vector<std::string>& outputNames,
                const Head& head);

/// The names asked for, checked; or all the model's if there are none.
std::vector<std::string> chooseOutputs(const Model& model, const std::vector<std::string>& wanted);

} // namespace xmclrt::exec
