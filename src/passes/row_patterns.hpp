#pragma once

#include "ir/graph.hpp"
#include "ir/schedule.hpp"

namespace xmclrt::passes {

/// Finds normalisations and attention, however an exporter has spelled them, and makes one node of each. Splits the
/// reductions that would leave most of a GPU idle.
ir::Graph joinRowPatterns(const ir::Graph& graph, const ir::Target& target);

} // namespace xmclrt::passes
