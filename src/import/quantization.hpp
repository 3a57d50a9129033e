// Linear quantisation: an integer q stands for (q - zeroPoint) * scale.
#pragma once

#include "import/expr.hpp"

namespace xmclrt::import {

/// The zero point has the type of the integers.
struct Quantization
{
    Expr scale;
    Expr zeroPoint;

    /// Gives float32. The parameters must broadcast to the shape of `x`.
    Expr dequantize(const Expr& x) const;
    /// Divides in the scale's type, rounds ties to even, and saturates.
    Expr quantize(const Expr& x) const;

    /// Applies alongAxis() to both parameters.
    Quantization along(const Expr& x, int64_t axis) const;
};

/// Shapes one value, or one for each position along `axis`, to broadcast against `x`.
Expr alongAxis(const Expr& parameter, const Expr& x, int64_t axis);

/// `x` minus the zero point, in float32.
Expr centered(const Expr& x, const Expr& zeroPoint);

/// The uint8 quantisation that just covers the values of `x`, and zero.
Quantization coveringQuantization(const Expr& x);

using Conversion = Expr (Quantization::*)(const Expr&) const;

/// Converts with parameters of the rank of `x`, each of which serves `blockSize` neighbours along `axis`.
Expr convertBlocks(Conversion convert, const Expr& x, const Quantization& blocks, int axis, int64_t blockSize);

} // namespace xmclrt::import
