#pragma once

#include "import/onnx/node.hpp"

#include <functional>

namespace xmclrt::import::onnx {

using Activation = std::function<Expr(const Expr&)>;

/// The activations of a recurrent node, as many for each direction as there are defaults.
std::vector<std::vector<Activation>> readGateActivations(Node& node, const Strings& defaults, int directions);

} // namespace xmclrt::import::onnx
