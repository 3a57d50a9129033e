#pragma once

#include <cstdint>

namespace xmclrt::ir {

enum class Op
{
    Cast,
    /// The same bits as another type of that size.
    Bitcast,
    Neg,
    Abs,
    Floor,
    Ceil,
    Round,
    Sqrt,
    Exp,
    Log,
    Erf,
    Tanh,
    Sigmoid,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Asinh,
    Acosh,
    Atanh,
    Add,
    Sub,
    Mul,
    /// Rounds an integer quotient towards zero. An integer divided by zero is zero, and so is its remainder.
    Div,
    /// Has the sign of the dividend.
    Remainder,
    Pow,
    BitAnd,
    BitOr,
    BitXor,
    /// The result of a shift by a negative number, or by the type's width or more, is unspecified.
    ShiftLeft,
    ShiftRight,
    Min,
    Max,
    Equal,
    Less,
    /// Takes a condition, the value where it holds and the value where it does not.
    Select
};

/// All that is known about one elementwise operation.
struct OpInfo
{
    const char* name;
    int arity;
    /// OpenCL C over the operands {0}, {1} and {2}, which may be vectors; {3} is the name of their element type.
    /// Null where the operation does not take such operands.
    const char* floatExpression;
    const char* integerExpression;
    /// For folding arithmetic on shapes and other small constants. Null where only the device computes it.
    double (*foldReals)(double, double, double);
    int64_t (*foldIntegers)(int64_t, int64_t, int64_t);
};

const OpInfo& infoOf(Op op);

inline bool isComparison(Op op)
{
    return op == Op::Equal || op == Op::Less;
}

} // namespace xmclrt::ir
