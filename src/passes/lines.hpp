// Which lines of its inputs a step reads for some lines of its output.
#pragma once

#include "ir/schedule.hpp"

#include <algorithm>

namespace xmclrt::passes {

constexpr int lineAxis = ir::Band::lineAxis;

struct LineRange
{
    int64_t first = 0;
    int64_t end = 0;

    int64_t count() const { return std::max<int64_t>(end - first, 0); }
    /// The smallest range that holds both.
    LineRange with(const LineRange& other) const;
};

/// Whether the step writes a channels-last image, and its kernel can compute any range of the lines.
bool worksByLines(const ir::Step& step, const ir::Schedule& schedule, const ir::Target& target);

/// Whether the storage is a channels-last image, and each of the operand's lines lies within the same line of that.
bool liesInLines(const ir::Operand& operand, const ir::Storage& storage);

/// `operand` counts as in operandsOf(). It must have the batch of the output, and a fused one its lines as well.
LineRange linesRead(const ir::Step& step, std::size_t operand, const LineRange& written);

} // namespace xmclrt::passes
