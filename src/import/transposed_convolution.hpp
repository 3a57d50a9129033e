#pragma once

#include "import/expr.hpp"

namespace xmclrt::import {

/// Along one spatial axis, input i and tap k add to output i * stride + k * dilation - crop.
struct TransposedAxis
{
    int64_t stride = 1;
    int64_t dilation = 1;
    /// Not negative.
    int64_t crop = 0;
    /// Outputs that nothing adds to hold the bias.
    int64_t outputSize = 0;
};

/// `x` is channels-first, with one of `axes` for each spatial axis. The weights have the same rank, and are shaped
/// [input channels, output channels / groups, window...].
Expr transposedConvolution(const Expr& x, const Expr& weights, const std::optional<Expr>& bias,
                           const std::vector<TransposedAxis>& axes, int64_t groups);

} // namespace xmclrt::import
