// Making and finding positions in tensors. They are int64.
#pragma once

#include "import/operands.hpp"

namespace xmclrt::import {

Expr integerConstant(ir::Builder& builder, Shape shape, const Integers& values);
Expr filledWith(ir::Builder& builder, const Shape& shape, double value, DType dtype = DType::I64);
/// Zero to `count` - 1, followed by axes of size 1 so that it broadcasts along an earlier axis.
Expr positionsUpTo(ir::Builder& builder, int64_t count, int trailingAxes = 0);

/// Also checks, if they are constant, that they lie from `lowest` to `highest`.
void requirePositions(const Expr& positions, int64_t lowest, int64_t highest);

/// Reads back one number that was computed from `source`, which is kept so as not to be computed again.
int64_t readCount(const Expr& count, const Expr& source);

/// The items of some lists, numbered through all of them.
struct ListedItems
{
    /// The list that each item is in.
    Expr list;
    /// Its place in that list.
    Expr place;
};

/// Takes a vector of the lists' lengths, and reads back their sum. `source` is as for readCount.
ListedItems enumerateItems(const Expr& lengths, const Expr& source);

/// Where the elements that are not zero lie in the flattened tensor.
Expr positionsOfNonZero(const Expr& x);
/// The same as coordinates, with a row for each axis.
Expr coordinatesOfNonZero(const Expr& x);

} // namespace xmclrt::import
