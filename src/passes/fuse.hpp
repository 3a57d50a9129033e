#pragma once

#include "ir/graph.hpp"

namespace xmclrt::passes {

inline bool isOp(const ir::Node& node, ir::Op op)
{
    return node.is<ir::Elementwise>() && node.as<ir::Elementwise>()->op == op;
}

/// Whether the node does work. Inputs, constants, views, concatenations and results only say where elements lie.
bool needsLaunch(const ir::Node& node);

/// Whether the node's kernel writes a row-major array of the node's own type, and takes no fused work.
bool writesPlainArray(const ir::Node& node);

/// Splits the work into launches, each of at most one heavy node and the elementwise nodes that follow it.
/// Returns, for each value that a launch stores, the launch's nodes in order. It is empty for every other value.
std::vector<std::vector<ir::Value>> fuse(const ir::Graph& graph, bool isEnabled);

} // namespace xmclrt::passes
