#include "import/operands.hpp"

#include "ir/fail.hpp"

#include <algorithm>
#include <limits>

namespace xmclrt::import {

int resolveAxis(int64_t axis, int rank)
{
    if (axis < -rank || axis >= rank)
        fail(ErrorCode::BadModel, "axis {} is out of range for a tensor of rank {}", axis, rank);
    return static_cast<int>(axis < 0 ? axis + rank : axis);
}

std::vector<int> resolveAxes(const Integers& axes, int rank)
{
    std::vector<int> resolved;
    for (int64_t given : axes)
    {
        const int axis = resolveAxis(given, rank);
        if (std::count(resolved.begin(), resolved.end(), axis) != 0)
            fail(ErrorCode::BadModel, "axis {} is given twice", axis);
        resolved.push_back(axis);
    }
    return resolved;
}

std::vector<int> axesFrom(int first, int rank)
{
    std::vector<int> axes;
    for (int axis = first; axis < rank; ++axis)
        axes.push_back(axis);
    return axes;
}

std::vector<int> resolveAxesOrAll(const std::optional<Integers>& axes, int rank)
{
    return axes ? resolveAxes(*axes, rank) : axesFrom(0, rank);
}

Shape withoutAxes(const Shape& shape, const std::vector<int>& axes)
{
    Shape kept;
    for (int axis = 0; axis < static_cast<int>(shape.size()); ++axis)
        if (std::count(axes.begin(), axes.end(), axis) == 0)
            kept.push_back(shape[axis]);
    return kept;
}

Expr flattenAt(const Expr& x, int axis)
{
    const auto split = x.shape().begin() + axis;
    return x.reshape({elementCount(Shape(x.shape().begin(), split)), elementCount(Shape(split, x.shape().end()))});
}

Expr perChannel(const Expr& vector, const Expr& x)
{
    requireRankAtLeast(x, 2);
    const int64_t channels = x.shape()[1];
    if (vector.shape() != Shape{channels})
        fail(ErrorCode::BadModel, "expected one value for each of {} channels, not a tensor of shape {}", channels,
             toString(vector.shape()));
    Shape shape(x.rank() - 1, 1);
    shape.front() = channels;
    return vector.reshape(shape);
}

Expr withBias(const Expr& x, const std::optional<Expr>& bias)
{
    if (!bias)
        return x;
    requireBroadcastsTo(*bias, x.shape());
    return x + bias->cast(x.dtype());
}

void padToSame(ir::WindowAxis& axis, int64_t size, bool largerPartIsLast)
{
    const int64_t fromLastStartToEnd = (size - 1) % axis.stride + 1;
    const int64_t total = std::max<int64_t>(axis.span() - fromLastStartToEnd, 0);
    axis.padBefore = largerPartIsLast ? total / 2 : total - total / 2;
    axis.padAfter = total - axis.padBefore;
}

void requireCount(std::string_view name, std::size_t count, std::size_t expected)
{
    if (count != expected)
        fail(ErrorCode::BadModel, "'{}' must have {} values, not {}", name, expected, count);
}

void requireRank(const Expr& x, int rank)
{
    if (x.rank() != rank)
        fail(ErrorCode::BadModel, "expected a tensor of rank {}, not one of shape {}", rank, toString(x.shape()));
}

void requireRankAtLeast(const Expr& x, int rank)
{
    if (x.rank() < rank)
        fail(ErrorCode::BadModel, "expected a tensor of rank {} or more, not one of shape {}", rank,
             toString(x.shape()));
}

void requireBroadcastsTo(const Expr& operand, const Shape& shape)
{
    if (ir::broadcastShapes(operand.shape(), shape) != shape)
        fail(ErrorCode::BadModel, "cannot broadcast {} to {}", toString(operand.shape()), toString(shape));
}

void requireExtents(std::string_view name, const Integers& values, int64_t lowest)
{
    constexpr int64_t highest = std::numeric_limits<int32_t>::max();
    for (int64_t value : values)
        if (value < lowest || value > highest)
            fail(ErrorCode::BadModel, "'{}' must lie between {} and {}, but has {}", name, lowest, highest, value);
}

} // namespace xmclrt::import
