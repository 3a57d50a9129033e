// How many sums a CPU can keep in its vector registers.
#pragma once

#include "ir/addressing.hpp"
#include "ir/device_traits.hpp"

#include <algorithm>

namespace xmclrt::kernels {

inline int64_t registersOf(const ir::DeviceTraits& device)
{
    return device.vectorWidth == 16 ? 32 : 16;
}

/// The most rows of sums with this many vectors each. One register holds an input, and one row holds weights.
inline int64_t mostRowsOfSums(const ir::DeviceTraits& device, int64_t vectors)
{
    return std::min<int64_t>((registersOf(device) - 1) / vectors - 1, 16);
}

/// How many of `all` vectors a row of sums should have: as many as waste the least in the last row.
inline int64_t vectorsInRowOfSums(const ir::DeviceTraits& device, int64_t all)
{
    const int64_t most = registersOf(device) == 32 ? 5 : 3;
    int64_t best = std::min(all, most - 1);
    for (const int64_t vectors : {most - 2, int64_t{2}, most})
        if (vectors > 1 && ir::roundUp(all, vectors) * 100 < ir::roundUp(all, best) * 97)
            best = vectors;
    return best;
}

/// At most `most` rows, and fewer where that leaves much less to compute past the last of `all`.
inline int64_t rowsInBlock(int64_t all, int64_t most)
{
    int64_t best = std::min(all, most);
    for (int64_t rows = best - 1; rows * 3 >= most * 2; --rows)
        if (ir::roundUp(all, rows) * 100 < ir::roundUp(all, best) * 97)
            best = rows;
    return best;
}

} // namespace xmclrt::kernels
