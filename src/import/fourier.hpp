#pragma once

#include "import/expr.hpp"

namespace xmclrt::import {

struct Fourier
{
    /// Any but the last.
    int axis = 0;
    /// The signal is cut, or padded with zeros, to this length.
    int64_t length = 1;
    bool isInverse = false;
    /// The signal is real, and the spectrum has only the frequencies up to half the length.
    bool isOneSided = false;
};

/// The discrete Fourier transform, as a matrix product. The last axis holds the real part, and the imaginary one if
/// any.
Expr fourierTransform(const Expr& x, const Fourier& fourier);

} // namespace xmclrt::import
