#pragma once

#include "ir/fail.hpp"
#include "xmclrt/model.hpp"

namespace xmclrt::vision {

/// Refuses a preset that was made for another kind of model, and shows what this one gives.
[[noreturn]] inline void failToFit(const ModelInfo& model, const std::string& reason)
{
    std::string outputs;
    for (const TensorInfo& output : model.outputs)
        outputs += fmt::format("{}'{}' {}", outputs.empty() ? "" : ", ", output.name,
                               output.hasShape ? toString(output.type.shape) : "?");
    fail(ErrorCode::InvalidArgument,
         "the preset does not fit this model: {}. The model's outputs are {}; choose the preset of its family", reason,
         outputs);
}

} // namespace xmclrt::vision
