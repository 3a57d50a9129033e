#pragma once

#include "ir/graph.hpp"
#include "ir/schedule.hpp"

namespace xmclrt::passes {

/// How the fast kernels for a node want its first inputs laid out: with the summed axis innermost.
struct LayoutNeeds
{
    int innerAxis = 0;
    /// The widest spacing along that axis that is cheaper to read than to copy.
    int64_t maxStride = 1;
    /// Above 1, the input is for tensor cores: aligned, padded with zeros to a multiple of this, and stored as
    /// `dtype`.
    int64_t multiple = 1;
    DType dtype = DType::F32;
    /// How many inputs this holds for.
    int inputs = 1;
};

/// Empty if the node reads any layout equally well.
std::optional<LayoutNeeds> layoutNeedsOf(const ir::Graph& graph, const ir::Node& node, const ir::Target& target);

bool satisfies(const ir::Operand& operand, const ir::Storage& storage, const LayoutNeeds& needs);

} // namespace xmclrt::passes
