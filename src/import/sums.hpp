// Formulas that sum along axes. The axes are in range.
#pragma once

#include "import/expr.hpp"

namespace xmclrt::import {

Expr logSum(const Expr& x, const std::vector<int>& axes);
Expr logSumExp(const Expr& x, const std::vector<int>& axes);
Expr logSoftmax(const Expr& x, int axis);

struct RunningTotal
{
    /// Sum or Product.
    ir::Reduce::Kind kind = ir::Reduce::Kind::Sum;
    int axis = 0;
    /// Leaves each element out of its own total.
    bool isExclusive = false;
    bool isReversed = false;
};

Expr runningTotal(Expr x, const RunningTotal& how);

/// x / (bias + scale * mean(x * x)) ^ exponent. The mean is over a window around x, with zeros beyond the ends.
struct LocalResponse
{
    int axis = 0;
    int64_t windowSize = 1;
    double bias = 1;
    double scale = 1;
    double exponent = 1;
};

Expr normalizeLocally(const Expr& x, const LocalResponse& how);

} // namespace xmclrt::import
