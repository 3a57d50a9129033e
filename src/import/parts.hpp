// Taking a tensor apart along an axis, and joining tensors along a new one.
#pragma once

#include "import/operands.hpp"

namespace xmclrt::import {

Shape withAxis(Shape shape, int axis, int64_t size);
/// The result lacks the axis.
Expr itemAt(const Expr& x, int axis, int64_t index);
/// The last parts are smaller where the size does not divide.
Integers partsOfAtMost(int64_t largest, int64_t size, int64_t count);
std::vector<Expr> splitInto(const Integers& sizes, const Expr& x, int axis);
/// There is at least one item.
Expr stack(std::vector<Expr> items, int64_t givenAxis);

} // namespace xmclrt::import
