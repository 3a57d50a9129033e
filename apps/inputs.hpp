#pragma once

#include "xmclrt/model.hpp"

namespace xmcl_command {

/// The tensors that NAME=FILE.npy arguments give, in the model's order.
std::vector<xmclrt::HostTensor> readInputs(const xmclrt::ModelInfo& model, const std::vector<std::string>& arguments);

/// The shapes that NAME=1x3x224x224 arguments give, by name.
std::map<std::string, xmclrt::Shape> givenShapes(const xmclrt::ModelInfo& model,
                                                 const std::vector<std::string>& arguments);

/// A shape for each input, from NAME=1x3x224x224 arguments or else from the model, with an open batch size as 1.
/// Throws if any other size stays open.
std::vector<xmclrt::Shape> chooseShapes(const xmclrt::ModelInfo& model, const std::vector<std::string>& arguments);

/// The same non-zero values on every call: on zeros a processor draws less power and runs faster.
std::vector<xmclrt::HostTensor> randomInputs(const xmclrt::ModelInfo& model, const std::vector<xmclrt::Shape>& shapes);

} // namespace xmcl_command
