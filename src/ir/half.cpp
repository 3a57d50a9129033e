#include "ir/half.hpp"

#include <cmath>
#include <cstring>
#include <limits>

namespace xmclrt::ir {
namespace {

constexpr uint16_t signBit = 0x8000;
constexpr uint16_t infinityBits = 0x7c00;
constexpr uint16_t nanBits = 0x7e00;
constexpr uint16_t smallestNormalBits = 0x0400;
constexpr int droppedFractionBits = 23 - 10;
constexpr uint32_t exponentBiasGap = uint32_t{127 - 15} << 23;

uint16_t magnitudeBits(float magnitude)
{
    if (std::isnan(magnitude))
        return nanBits;
    if (magnitude >= 65520.0F)
        return infinityBits;
    if (magnitude < 0x1p-14F)
        return static_cast<uint16_t>(std::nearbyint(magnitude * 0x1p24F));

    uint32_t word = 0;
    std::memcpy(&word, &magnitude, sizeof word);
    const uint32_t justUnderHalfStep = (1U << (droppedFractionBits - 1)) - 1;
    const uint32_t isOdd = (word >> droppedFractionBits) & 1;
    return static_cast<uint16_t>((word - exponentBiasGap + justUnderHalfStep + isOdd) >> droppedFractionBits);
}

float magnitudeOf(uint32_t bits)
{
    if (bits >= infinityBits)
        return bits == infinityBits ? std::numeric_limits<float>::infinity() : std::numeric_limits<float>::quiet_NaN();
    if (bits < smallestNormalBits)
        return static_cast<float>(bits) * 0x1p-24F;

    const uint32_t word = (bits << droppedFractionBits) + exponentBiasGap;
    float magnitude = 0;
    std::memcpy(&magnitude, &word, sizeof word);
    return magnitude;
}

} // namespace

Half::Half(float value) : bits(magnitudeBits(std::abs(value)) | (std::signbit(value) ? signBit : 0)) {}

Half::operator float() const
{
    const float magnitude = magnitudeOf(bits & (signBit - 1U));
    return (bits & signBit) != 0 ? -magnitude : magnitude;
}

} // namespace xmclrt::ir
