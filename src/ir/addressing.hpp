// Arithmetic on strides: what a view does to the place of each element.
#pragma once

#include "ir/primitives.hpp"

#include <optional>

namespace xmclrt::ir {

/// Where a tensor's elements lie in a flat array.
struct Addressing
{
    int64_t offset = 0;
    Strides strides;

    bool operator==(const Addressing& other) const { return offset == other.offset && strides == other.strides; }
};

constexpr int64_t divideUp(int64_t value, int64_t divisor)
{
    return (value + divisor - 1) / divisor;
}

constexpr int64_t roundUp(int64_t value, int64_t multiple)
{
    return divideUp(value, multiple) * multiple;
}

/// The view that shows a tensor of this rank as it is.
View identityView(int rank);

/// The view that repeats a tensor of shape `from` to fill `to`.
View broadcastView(const Shape& from, const Shape& to);

/// One view that shows what `outer` shows of `inner`.
View compose(const View& inner, const View& outer);

/// The view that gives the source back, if `view` only permutes it.
std::optional<View> invert(const View& view, const Shape& sourceShape, const Shape& viewShape);

Addressing addressView(const Addressing& source, const View& view);

/// Empty if no strides describe the same elements under the new shape.
std::optional<Addressing> addressReshape(const Addressing& source, const Shape& from, const Shape& to);

/// The axes from the outermost in memory to the innermost.
std::vector<int> memoryOrder(const Shape& shape, const Strides& strides);

/// The strides of an array with no gaps whose axes lie in this order.
Strides stridesInOrder(const Shape& shape, const std::vector<int>& order);

/// Row-major order, but for one axis that comes last. With axis 1, that is channels-last.
std::vector<int> orderWithInnermost(int rank, int axis);

/// Calls visit(offset) for each element, in row-major order.
template <typename Visit>
void forEachOffset(const Shape& shape, const Addressing& addressing, Visit visit)
{
    std::vector<int64_t> coordinates(shape.size());
    int64_t offset = addressing.offset;
    for (int64_t left = elementCount(shape); left > 0; --left)
    {
        visit(offset);
        for (std::size_t axis = shape.size(); axis-- > 0;)
        {
            offset += addressing.strides[axis];
            if (++coordinates[axis] < shape[axis])
                break;
            offset -= addressing.strides[axis] * shape[axis];
            coordinates[axis] = 0;
        }
    }
}

} // namespace xmclrt::ir
