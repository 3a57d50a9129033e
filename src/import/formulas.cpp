#include "import/formulas.hpp"

#include <numeric>

namespace xmclrt::import {

Expr flooredRemainder(const Expr& dividend, const Expr& divisor)
{
    const Expr remainder = dividend.apply(ir::Op::Remainder, divisor);
    const Expr isNegative = divisor < 0;
    const Expr zero = select(isNegative, divisor.scalar(-0.0), divisor.scalar(0));
    const Expr signsAgree = isNegative.apply(ir::Op::Equal, remainder < 0);
    return select(isZero(remainder), zero, select(signsAgree, remainder, remainder + divisor));
}

Expr countUpTo(ir::Builder& builder, int64_t count)
{
    // A model can ask for any count, and only the device's memory is checked.
    constexpr int64_t mostOnHost = 1 << 22;
    if (count < 0 || count > mostOnHost)
        return Expr(builder, builder.scalar(1, DType::I32)).broadcast({count}).scan(ir::Reduce::Kind::Sum, 0) - 1;
    std::vector<int64_t> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    return {builder, builder.constant(HostTensor::fromIntegers({DType::I32, {count}}, numbers))};
}

Expr coordinates(ir::Builder& builder, const Shape& shape, int axis)
{
    Shape line(shape.size(), 1);
    line.at(axis) = shape[axis];
    return countUpTo(builder, shape[axis]).reshape(line);
}

Expr diagonalNumbers(ir::Builder& builder, int64_t rows, int64_t columns)
{
    const Expr row = countUpTo(builder, rows).reshape({rows, 1});
    return countUpTo(builder, columns) - row;
}

Expr swapAxes(const Expr& x, int first, int second)
{
    std::vector<int> order(x.rank());
    std::iota(order.begin(), order.end(), 0);
    std::swap(order.at(first), order.at(second));
    return x.transpose(order);
}

Expr inverseRootMeanSquare(const Expr& x, const std::vector<int>& axes, double epsilon)
{
    const Expr meanSquare = (x * x).reduce(ir::Reduce::Kind::Mean, axes);
    return x.scalar(1) / (meanSquare + epsilon).apply(ir::Op::Sqrt);
}

Standardized standardize(const Expr& x, const std::vector<int>& axes, double epsilon)
{
    // Taking the mean off first avoids the cancellation in mean(x * x) - mean(x) * mean(x).
    const Expr mean = x.reduce(ir::Reduce::Kind::Mean, axes);
    const Expr centred = x - mean;
    const Expr inverseDeviation = inverseRootMeanSquare(centred, axes, epsilon);
    return {centred * inverseDeviation, mean, inverseDeviation};
}

Expr exactGelu(const Expr& x)
{
    constexpr double rootOfHalf = 0.7071067811865476;
    const Expr gate = (x * rootOfHalf).apply(ir::Op::Erf);
    return x * 0.5 * (gate + 1);
}

Expr tanhGelu(const Expr& x)
{
    constexpr double rootOfTwoOverPi = 0.7978845608028654;
    const Expr gate = ((x + x * x * x * 0.044715) * rootOfTwoOverPi).apply(ir::Op::Tanh);
    return x * 0.5 * (gate + 1);
}

} // namespace xmclrt::import
