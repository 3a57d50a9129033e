#pragma once

#include "ir/graph.hpp"
#include "passes/layout_needs.hpp"

namespace xmclrt::passes {

/// How a value is best laid out when it gets memory of its own.
struct PreferredLayout
{
    /// The axes from the outermost in memory to the innermost.
    std::vector<int> order;
    /// The innermost axis is padded with zeros to a multiple of this.
    int64_t multiple = 1;
    /// For a reshape: its source is not expected to have strides that allow it.
    bool needsOwnMemory = false;
};

/// The layout that satisfies `needs`.
PreferredLayout layoutFor(const LayoutNeeds& needs, int rank);

/// Channels-last for what convolutions write or read; elsewhere each value follows its operands.
std::vector<PreferredLayout> preferredLayouts(const ir::Graph& graph, const ir::Target& target);

} // namespace xmclrt::passes
