#pragma once

#include "passes/rewriter.hpp"

namespace xmclrt::passes {

/// A layer whose input was 8 bits, and whose weights still are in all but type, multiplies those bytes instead.
std::optional<ir::Value> multiplyBytes(Rewriter& graph, const ir::Node& node);

} // namespace xmclrt::passes
