// Checks and conventions that many operators share.
#pragma once

#include "import/expr.hpp"

#include <optional>
#include <string_view>

namespace xmclrt::import {

using Integers = std::vector<int64_t>;

/// Counts a negative axis from the end, and checks the range.
int resolveAxis(int64_t axis, int rank);
/// Also checks that none is repeated.
std::vector<int> resolveAxes(const Integers& axes, int rank);
/// Every axis from `first` on.
std::vector<int> axesFrom(int first, int rank);
/// All axes, if none are given.
std::vector<int> resolveAxesOrAll(const std::optional<Integers>& axes, int rank);

Shape withoutAxes(const Shape& shape, const std::vector<int>& axes);
/// The matrix whose rows run over the axes before `axis`.
Expr flattenAt(const Expr& x, int axis);
/// Shapes a vector with one element for each channel of `x` so that it broadcasts against `x`.
Expr perChannel(const Expr& vector, const Expr& x);

/// Adds the bias, if there is one. It must broadcast to the shape of `x`.
Expr withBias(const Expr& x, const std::optional<Expr>& bias);

/// Pads so that the output has ceil(size / stride) elements.
void padToSame(ir::WindowAxis& axis, int64_t size, bool largerPartIsLast);

void requireCount(std::string_view name, std::size_t count, std::size_t expected);
void requireRank(const Expr& x, int rank);
void requireRankAtLeast(const Expr& x, int rank);
void requireBroadcastsTo(const Expr& operand, const Shape& shape);
/// Checks that each value lies between `lowest` and INT32_MAX, so that sums and products of two cannot overflow.
void requireExtents(std::string_view name, const Integers& values, int64_t lowest);

} // namespace xmclrt::import
