#pragma once

#include "ir/graph.hpp"

namespace xmclrt::passes {

/// For each value, whether halves are too coarse for it: coordinates, and numbers on their way to becoming integers.
std::vector<bool> needsFullPrecision(const ir::Graph& graph);

} // namespace xmclrt::passes
