#include "import/rearrangements.hpp"

#include "import/formulas.hpp"
#include "import/parts.hpp"
#include "ir/fail.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace xmclrt::import {

Expr reshapeWithOpenSize(const Expr& x, const Shape& given)
{
    Shape shape = given;
    if (const auto open = std::find(shape.begin(), shape.end(), -1); open != shape.end())
    {
        *open = 1;
        const int64_t others = elementCount(shape);
        if (others == 0 || elementCount(x.shape()) % others != 0)
            fail(ErrorCode::BadModel, "cannot reshape {} to [{}]", toString(x.shape()), fmt::join(given, ", "));
        *open = elementCount(x.shape()) / others;
    }
    return x.reshape(shape);
}

Expr squeeze(const Expr& x, const Integers& givenAxes)
{
    Shape shape = withoutAxes(x.shape(), resolveAxes(givenAxes, x.rank()));
    if (givenAxes.empty())
        shape.erase(std::remove(shape.begin(), shape.end(), 1), shape.end());
    return x.reshape(shape);
}

Expr withNewAxis(const Expr& x, int64_t givenAxis)
{
    return x.reshape(withAxis(x.shape(), resolveAxis(givenAxis, x.rank() + 1), 1));
}

Expr moveAxis(const Expr& x, int from, int to)
{
    std::vector<int> order = axesFrom(0, x.rank());
    order.erase(order.begin() + from);
    order.insert(order.begin() + to, from);
    return x.transpose(order);
}

Expr transposeMatrices(const Expr& x)
{
    return x.rank() < 2 ? x : swapAxes(x, x.rank() - 2, x.rank() - 1);
}

Expr reversed(const Expr& x, int axis)
{
    const int64_t length = x.shape()[axis];
    return x.slice(axis, length - 1, length, -1);
}

Expr tile(Expr x, const Integers& repeats)
{
    requireCount("repeats", repeats.size(), x.rank());
    for (int axis = 0; axis < x.rank(); ++axis)
    {
        if (repeats[axis] == 1)
            continue;
        Shape tiled = x.shape();
        tiled[axis] = elementCount({repeats[axis], tiled[axis]});
        x = withNewAxis(x, axis).broadcast(withAxis(x.shape(), axis, repeats[axis])).reshape(tiled);
    }
    return x;
}

} // namespace xmclrt::import
