#pragma once

#include "ir/primitives.hpp"

#include <optional>

namespace xmclrt::ir {

/// Computes a node with constant operands on the host, if it is small or only prepares weights.
std::optional<HostTensor> fold(const Primitive& primitive, const std::vector<HostTensor>& operands,
                               const TensorType& type);

} // namespace xmclrt::ir
