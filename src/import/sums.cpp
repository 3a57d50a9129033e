#include "import/sums.hpp"

#include "import/formulas.hpp"
#include "import/rearrangements.hpp"
#include "ir/fail.hpp"

#include <limits>
#include <utility>

namespace xmclrt::import {
namespace {

using ir::Op;
using Kind = ir::Reduce::Kind;
using Axes = std::vector<int>;

/// What to subtract so that exp() cannot overflow: the maximum, where that is finite.
Expr exponentShift(const Expr& x, const Axes& axes)
{
    if (!isFloat(x.dtype()))
        fail(ErrorCode::Unsupported, "an input of type {} is not supported", toString(x.dtype()));
    const Expr peak = x.reduce(Kind::Max, axes);
    return select(peak.apply(Op::Abs) < std::numeric_limits<double>::infinity(), peak, peak.scalar(0));
}

/// Moves each element one place on along the axis, and puts `first` in front.
Expr delayed(const Expr& x, int axis, double first)
{
    Shape edge = x.shape();
    const int64_t length = std::exchange(edge[axis], 1);
    return length == 0 ? x : concat({x.scalar(first).broadcast(edge), x.slice(axis, 0, length - 1)}, axis);
}

Expr meanOfNeighbours(const Expr& x, int axis, int64_t size)
{
    const int last = x.rank() - 1;
    const Expr lines = swapAxes(x, axis, last);
    const ir::Pool window{ir::Pool::Kind::AverageWithPadding, {{size, 1, 1, (size - 1) / 2, size / 2}}};
    return swapAxes(withNewAxis(flattenAt(lines, last), 1).pool(window).reshape(lines.shape()), axis, last);
}

} // namespace

Expr logSum(const Expr& x, const Axes& axes)
{
    return x.reduce(Kind::Sum, axes).apply(Op::Log);
}

Expr logSumExp(const Expr& x, const Axes& axes)
{
    const Expr shift = exponentShift(x, axes);
    return logSum((x - shift).apply(Op::Exp), axes) + shift;
}

Expr logSoftmax(const Expr& x, int axis)
{
    const Expr shifted = x - exponentShift(x, {axis});
    return shifted - logSum(shifted.apply(Op::Exp), {axis});
}

Expr runningTotal(Expr x, const RunningTotal& how)
{
    if (how.isReversed)
        x = reversed(x, how.axis);
    if (how.isExclusive)
        x = delayed(x, how.axis, how.kind == Kind::Product ? 1 : 0);
    const Expr totals = x.scan(how.kind, how.axis);
    return how.isReversed ? reversed(totals, how.axis) : totals;
}

Expr normalizeLocally(const Expr& x, const LocalResponse& how)
{
    const Expr energy = meanOfNeighbours(x * x, how.axis, how.windowSize) * how.scale + how.bias;
    return x * energy.apply(Op::Pow, -how.exponent);
}

} // namespace xmclrt::import
