#include "import/parts.hpp"

#include "ir/fail.hpp"

#include <algorithm>

namespace xmclrt::import {

Shape withAxis(Shape shape, int axis, int64_t size)
{
    shape.insert(shape.begin() + axis, size);
    return shape;
}

Expr itemAt(const Expr& x, int axis, int64_t index)
{
    return x.slice(axis, index, 1).reshape(withoutAxes(x.shape(), {axis}));
}

Integers partsOfAtMost(int64_t largest, int64_t size, int64_t count)
{
    Integers parts;
    for (int64_t left = size; static_cast<int64_t>(parts.size()) < count; left -= parts.back())
        parts.push_back(std::min(largest, left));
    return parts;
}

std::vector<Expr> splitInto(const Integers& sizes, const Expr& x, int axis)
{
    requireExtents("split", sizes, 0);
    std::vector<Expr> parts;
    int64_t first = 0;
    for (const int64_t size : sizes)
    {
        parts.push_back(x.slice(axis, first, size));
        first += size;
    }
    if (first != x.shape()[axis])
        fail(ErrorCode::BadModel, "the parts add up to {}, but the axis has size {}", first, x.shape()[axis]);
    return parts;
}

Expr stack(std::vector<Expr> items, int64_t givenAxis)
{
    const Shape shape = items.front().shape();
    const int axis = resolveAxis(givenAxis, items.front().rank() + 1);
    for (Expr& item : items)
    {
        if (item.shape() != shape)
            fail(ErrorCode::BadModel, "what it stacks changes its shape, from {} to {}", toString(shape),
                 toString(item.shape()));
        item = item.reshape(withAxis(shape, axis, 1));
    }
    return concat(items, axis);
}

} // namespace xmclrt::import
