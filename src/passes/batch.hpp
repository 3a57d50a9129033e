#pragma once

#include "ir/builder.hpp"

#include <set>

namespace xmclrt::passes {

struct Batch
{
    int64_t size = 1;
    /// The inputs that hold an item for each run along their first axis. The others are shared.
    std::set<int> inputs;
};

/// A graph that does `batch.size` runs of `graph` at once. An output whose first size is 1 has the batch there, and any
/// other gets a new first axis.
ir::Graph addBatch(const ir::Graph& graph, const Batch& batch);

/// Joins the outputs of separate runs as addBatch would have. Throws if their shapes differ.
std::vector<ir::Value> joinItems(ir::Builder& builder, const std::vector<std::vector<ir::Value>>& items);

} // namespace xmclrt::passes
