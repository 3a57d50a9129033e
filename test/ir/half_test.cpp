#include "ir/half.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace xmclrt::ir {
namespace {

constexpr int largestFiniteBits = 0x7bff;

/// By the definition in IEEE 754.
float valueOfBits(int bits)
{
    const int exponent = bits >> 10;
    const int fraction = bits & 0x3ff;
    return std::ldexp(static_cast<float>(exponent == 0 ? fraction : 1024 + fraction), std::max(exponent, 1) - 25);
}

TEST(Half, EveryFiniteValueConvertsExactlyBothWays)
{
    for (int bits = 0; bits <= largestFiniteBits; ++bits)
    {
        const float value = valueOfBits(bits);
        ASSERT_EQ(Half(value).bits, bits);
        ASSERT_EQ(Half(-value).bits, bits | 0x8000);
        ASSERT_EQ(static_cast<float>(Half(-value)), -value);
    }
}

TEST(Half, RoundsToTheNearestAndTiesToEven)
{
    for (int bits = 0; bits <= largestFiniteBits; ++bits)
    {
        const float middle = (valueOfBits(bits) + valueOfBits(bits + 1)) / 2;
        ASSERT_EQ(Half(std::nextafter(middle, 0.0F)).bits, bits);
        ASSERT_EQ(Half(middle).bits, bits + bits % 2);
        ASSERT_EQ(Half(std::nextafter(middle, INFINITY)).bits, bits + 1);
    }
}

TEST(Half, KeepsInfinityAndNaN)
{
    EXPECT_EQ(static_cast<float>(Half(-1e9F)), -INFINITY);
    EXPECT_TRUE(std::isnan(static_cast<float>(Half(NAN))));
}

} // namespace
} // namespace xmclrt::ir
