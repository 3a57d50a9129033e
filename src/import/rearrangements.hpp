// Ways of moving elements that several operators share. Unless it is called `givenAxis`, an axis is in range.
#pragma once

#include "import/operands.hpp"

namespace xmclrt::import {

/// One size may be -1, which stands for what the others leave.
Expr reshapeWithOpenSize(const Expr& x, const Shape& given);
/// Drops these axes, or all of size 1 if none is given.
Expr squeeze(const Expr& x, const Integers& givenAxes);
Expr withNewAxis(const Expr& x, int64_t givenAxis);

Expr moveAxis(const Expr& x, int from, int to);
/// Leaves a vector as it is.
Expr transposeMatrices(const Expr& x);
Expr reversed(const Expr& x, int axis);
Expr tile(Expr x, const Integers& repeats);

} // namespace xmclrt::import
