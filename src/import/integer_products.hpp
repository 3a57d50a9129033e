// Exact int32 sums of products, computed by the floating-point kernels, which are the fast ones.
// The operands are float32, and hold whole numbers from -255 to 255.
#pragma once

#include "import/expr.hpp"

namespace xmclrt::import {

Expr integerMatmul(const Expr& left, const Expr& right);
Expr integerConvolution(const Expr& x, const Expr& weights, const ir::Convolution& convolution);

} // namespace xmclrt::import
