#include "ir/addressing.hpp"

#include <algorithm>
#include <numeric>

namespace xmclrt::ir {

View identityView(int rank)
{
    View view{{}, std::vector<int64_t>(rank)};
    for (int axis = 0; axis < rank; ++axis)
        view.axes.push_back({axis, 1});
    return view;
}

View broadcastView(const Shape& from, const Shape& to)
{
    View view{std::vector<View::Axis>(to.size()), std::vector<int64_t>(from.size())};
    const std::size_t addedAxes = to.size() - from.size();
    for (std::size_t axis = 0; axis < from.size(); ++axis)
        if (from[axis] == to[addedAxes + axis])
            view.axes[addedAxes + axis] = {static_cast<int>(axis), 1};
    return view;
}

View compose(const View& inner, const View& outer)
{
    View view{outer.axes, inner.origin};
    for (View::Axis& axis : view.axes)
        if (axis.step != 0)
            axis = {inner.axes[axis.source].source, inner.axes[axis.source].step * axis.step};
    for (std::size_t axis = 0; axis < inner.axes.size(); ++axis)
        if (inner.axes[axis].step != 0)
            view.origin[inner.axes[axis].source] += inner.axes[axis].step * outer.origin[axis];
    return view;
}

std::optional<View> invert(const View& view, const Shape& sourceShape, const Shape& viewShape)
{
    if (elementCount(sourceShape) != elementCount(viewShape))
        return std::nullopt;
    View inverse{std::vector<View::Axis>(sourceShape.size()), std::vector<int64_t>(viewShape.size())};
    for (std::size_t axis = 0; axis < viewShape.size(); ++axis)
    {
        if (viewShape[axis] == 1)
            continue;
        if (view.axes[axis].step != 1)
            return std::nullopt;
        inverse.axes[view.axes[axis].source] = {static_cast<int>(axis), 1};
    }
    return inverse;
}

Addressing addressView(const Addressing& source, const View& view)
{
    Addressing result{std::inner_product(view.origin.begin(), view.origin.end(), source.strides.begin(), source.offset),
                      {}};
    for (const View::Axis& axis : view.axes)
        result.strides.push_back(axis.step == 0 ? 0 : axis.step * source.strides[axis.source]);
    return result;
}

std::optional<Addressing> addressReshape(const Addressing& source, const Shape& from, const Shape& to)
{
    // From the inside out, each new axis takes its elements from a run of old axes that is evenly spaced.
    Addressing result{source.offset, Strides(to.size(), 0)};
    std::size_t unusedAxes = from.size();
    int64_t runLength = 1;
    int64_t runStride = 0;
    for (std::size_t axis = to.size(); axis-- > 0;)
    {
        if (to[axis] == 1)
            continue;
        while (runLength % to[axis] != 0)
        {
            const std::size_t next = --unusedAxes;
            if (runLength == 1)
                runStride = source.strides[next];
            else if (from[next] != 1 && source.strides[next] != runStride * runLength)
                return std::nullopt;
            runLength *= from[next];
        }
        result.strides[axis] = runStride;
        runStride *= to[axis];
        runLength /= to[axis];
    }
    return result;
}

std::vector<int> memoryOrder(const Shape& shape, const Strides& strides)
{
    std::vector<int> order(shape.size());
    std::iota(order.begin(), order.end(), 0);
    // An axis of one element, or a repeated one, has no place of its own and goes outside.
    const auto spacing = [&](int axis) {
        return shape[axis] == 1 || strides[axis] == 0 ? INT64_MAX : std::abs(strides[axis]);
    };
    std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return spacing(a) > spacing(b); });
    return order;
}

Strides stridesInOrder(const Shape& shape, const std::vector<int>& order)
{
    Strides strides(shape.size());
    int64_t stride = 1;
    for (auto axis = order.rbegin(); axis != order.rend(); ++axis)
    {
        strides[*axis] = stride;
        stride *= shape[*axis];
    }
    return strides;
}

std::vector<int> orderWithInnermost(int rank, int axis)
{
    std::vector<int> order(rank);
    std::iota(order.begin(), order.end(), 0);
    std::stable_partition(order.begin(), order.end(), [&](int other) { return other != axis; });
    return order;
}

} // namespace xmclrt::ir
