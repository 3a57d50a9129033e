// Small formulas that several operators share.
#pragma once

#include "import/expr.hpp"

namespace xmclrt::import {

inline Expr either(const Expr& first, const Expr& second)
{
    return select(first, first, second);
}

inline Expr both(const Expr& first, const Expr& second)
{
    return select(first, second, first);
}

inline Expr isZero(const Expr& x)
{
    return x.apply(ir::Op::Equal, 0);
}

inline Expr isNan(const Expr& x)
{
    return isZero(x.apply(ir::Op::Equal, x));
}

inline Expr isAtMost(const Expr& left, const Expr& right)
{
    // Negating "greater" would be true for NaN.
    const Expr isLess = left < right;
    return either(isLess, left.apply(ir::Op::Equal, right));
}

/// Zero and NaN stay as they are.
inline Expr sign(const Expr& x)
{
    return select(x < 0, x.scalar(-1), select(x.scalar(0) < x, x.scalar(1), x));
}

/// Has the divisor's sign, even where it is zero.
Expr flooredRemainder(const Expr& dividend, const Expr& divisor);

/// The type for work that halves are too coarse for.
inline DType atLeastSingle(DType dtype)
{
    return dtype == DType::F64 ? DType::F64 : DType::F32;
}

/// The int32 vector 0, 1, ..., count - 1.
Expr countUpTo(ir::Builder& builder, int64_t count);

/// Each element's int32 coordinate along an axis, with size 1 along the others.
Expr coordinates(ir::Builder& builder, const Shape& shape, int axis);

/// For each element of a matrix, the int32 number of its diagonal: its column less its row.
Expr diagonalNumbers(ir::Builder& builder, int64_t rows, int64_t columns);

/// Both axes are in range.
Expr swapAxes(const Expr& x, int first, int second);

/// 1 / sqrt(mean(x * x) + epsilon).
Expr inverseRootMeanSquare(const Expr& x, const std::vector<int>& axes, double epsilon);

struct Standardized
{
    Expr values;
    Expr mean;
    Expr inverseDeviation;
};

/// Gives a mean of 0 and a variance of 1 over the axes. Epsilon is added to the variance.
Standardized standardize(const Expr& x, const std::vector<int>& axes, double epsilon);

/// The slope is an Expr or a number.
template <typename Slope>
Expr leakyRelu(const Expr& x, const Slope& slope)
{
    return select(x < 0, x * slope, x);
}

inline Expr exponentialLinear(const Expr& x, double scale)
{
    return select(x < 0, (x.apply(ir::Op::Exp) - 1) * scale, x);
}

inline Expr hardSwish(const Expr& x)
{
    return x * clamp(x * (1.0 / 6) + 0.5, 0, 1);
}

Expr exactGelu(const Expr& x);
Expr tanhGelu(const Expr& x);

} // namespace xmclrt::import
