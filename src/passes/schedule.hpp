#pragma once

#include "ir/graph.hpp"
#include "ir/schedule.hpp"

namespace xmclrt::passes {

/// Fuses the graph's nodes into steps, gives every tensor a place, and adds the copies that cannot be avoided.
ir::Schedule makeSchedule(const ir::Graph& graph, const ir::Target& target);

} // namespace xmclrt::passes
