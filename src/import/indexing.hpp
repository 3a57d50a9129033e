// Reading and writing at the positions that another tensor gives.
#pragma once

#include "import/expr.hpp"

namespace xmclrt::import {

/// Counts a negative index from the end.
Expr countedFromStart(const Expr& index, int64_t length);

/// The last axis of the indices holds tuples, each of which picks a slice. Both tensors start with the batch's axes.
Expr gatherSlices(const Expr& data, const Expr& indices, int64_t givenBatchAxes);
/// Gathers along an axis, where each item of a batch has its own indices.
Expr gatherInEachItem(const Expr& data, const Expr& indices, int axis, int batchAxes);

/// As Expr::scatter, but it can also take means.
Expr scatterElements(const Expr& data, const Expr& indices, const Expr& updates, ir::Scatter how);
/// The indices are tuples, as for gatherSlices. Without a reduction, an update replaces its slice.
Expr scatterSlices(const Expr& data, const Expr& indices, const Expr& updates,
                   std::optional<ir::Reduce::Kind> reduction);

/// Has a new axis of `depth` bools, which are true only at the index.
Expr isHot(const Expr& indices, int64_t depth, int64_t givenAxis);

} // namespace xmclrt::import
