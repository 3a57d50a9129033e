#pragma once

#include "ir/graph.hpp"

namespace xmclrt::passes {

/// An equivalent graph with less work in it: padding, scales and rearrangements are folded into their neighbours.
ir::Graph simplify(const ir::Graph& graph);

} // namespace xmclrt::passes
