#pragma once

#include <cstdint>

namespace xmclrt::ir {

/// An IEEE 754 half-precision number, for storage only.
struct Half
{
    Half() = default;
    /// Rounds to the nearest, ties to even.
    explicit Half(float value);
    explicit operator float() const;

    uint16_t bits = 0;
};

} // namespace xmclrt::ir
