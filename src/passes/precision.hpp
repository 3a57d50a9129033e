#pragma once

#include "ir/graph.hpp"

namespace xmclrt::passes {

/// For each value, whether halves cannot hold it: coordinates, numbers on their way to becoming integers, and the
/// squares that a norm sums.
std::vector<bool> needsFullPrecision(const ir::Graph& graph);

} // namespace xmclrt::passes
