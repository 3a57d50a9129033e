#include "ir/addressing.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace xmclrt::ir {
namespace {

std::vector<int64_t> offsetsOf(const Shape& shape, const Addressing& addressing)
{
    std::vector<int64_t> offsets;
    forEachOffset(shape, addressing, [&](int64_t offset) { offsets.push_back(offset); });
    return offsets;
}

class Addresses : public testing::Test
{
protected:
    int64_t below(int64_t end) { return std::uniform_int_distribution<int64_t>(0, end - 1)(generator_); }

    /// Four axes whose product is always the same.
    Shape randomShape()
    {
        Shape shape(4, 1);
        for (const int64_t factor : {2, 2, 2, 3, 3})
            shape[below(4)] *= factor;
        return shape;
    }

    std::vector<int> randomOrder()
    {
        std::vector<int> order{0, 1, 2, 3};
        std::shuffle(order.begin(), order.end(), generator_);
        return order;
    }

    /// Transposes and slices, forwards or backwards. Updates `shape`.
    View randomView(Shape& shape)
    {
        View view{{}, Shape(shape.size())};
        Shape result;
        for (const int source : randomOrder())
        {
            const int64_t step = (1 + below(2)) * (below(4) == 0 ? -1 : 1);
            const int64_t first = view.origin[source] = below(shape[source]);
            view.axes.push_back({source, step});
            result.push_back(1 + (step > 0 ? shape[source] - 1 - first : first) / std::abs(step));
        }
        shape = result;
        return view;
    }

private:
    std::mt19937 generator_{7};
};

TEST_F(Addresses, ReshapeIsAViewExactlyWhenStridesCanDescribeIt)
{
    int views = 0;
    constexpr int trials = 2000;
    for (int trial = 0; trial < trials; ++trial)
    {
        const Shape from = randomShape();
        const Shape to = randomShape();
        const Addressing source{5, stridesInOrder(from, randomOrder())};
        const std::vector<int64_t> offsets = offsetsOf(from, source);

        // If any strides fit, they are the distances from the first element to its neighbours.
        Addressing only{source.offset, denseStrides(to)};
        for (std::size_t axis = 0; axis < to.size(); ++axis)
            only.strides[axis] = to[axis] == 1 ? 0 : offsets[only.strides[axis]] - offsets[0];
        const bool isPossible = offsetsOf(to, only) == offsets;
        ASSERT_EQ(addressReshape(source, from, to), isPossible ? std::optional(only) : std::nullopt)
            << toString(from) << " to " << toString(to);
        views += static_cast<int>(isPossible);
    }
    EXPECT_GT(views, trials / 10);
    EXPECT_LT(views, trials * 9 / 10);
}

TEST_F(Addresses, ComposedViewsShowWhatOneAfterTheOtherShows)
{
    for (int trial = 0; trial < 500; ++trial)
    {
        Shape shape{9, 8, 7, 6};
        const Addressing source{3, denseStrides(shape)};
        const View inner = randomView(shape);
        const View outer = randomView(shape);
        ASSERT_EQ(offsetsOf(shape, addressView(source, compose(inner, outer))),
                  offsetsOf(shape, addressView(addressView(source, inner), outer)));
    }
}

TEST_F(Addresses, OnlyPermutationsHaveAnInverse)
{
    const Shape shape{2, 3, 4};
    const View rotated{{{1, 1}, {2, 1}, {0, 1}}, {0, 0, 0}};
    const Addressing source{0, denseStrides(shape)};
    EXPECT_EQ(addressView(addressView(source, rotated), invert(rotated, shape, {3, 4, 2}).value()), source);

    EXPECT_FALSE(invert(identityView(3), shape, {2, 3, 2}));
    EXPECT_FALSE(invert({{{0, 1}, {1, 1}, {2, -1}}, {0, 0, 3}}, shape, shape));
    EXPECT_FALSE(invert({{{0, 0}, {1, 1}, {2, 1}}, {0, 0, 0}}, shape, shape));
}

} // namespace
} // namespace xmclrt::ir
