// Bounds on a model's structure, far above what real models need, that keep loading it short and the stack shallow.
#pragma once

#include "ir/fail.hpp"

#include <cstdint>

namespace xmclrt::import::onnx {

/// How deep subgraphs and calls of functions may lie within each other.
constexpr int maxNesting = 64;
/// How many iterations one Loop or Scan may be unrolled to.
constexpr int64_t maxIterations = 10'000;
/// How many of a Loop's conditions may depend on data. Each ends a stage, and the model is built anew for each stage.
constexpr int64_t maxAwaitedConditions = 256;
/// How many nodes all inlining and unrolling may add to a model.
constexpr int64_t maxInlinedNodes = 1'000'000;

inline void requireNestingWithinLimit(int depth)
{
    if (depth > maxNesting)
        fail(ErrorCode::Unsupported, "nesting subgraphs and functions more than {} deep is not supported", maxNesting);
}

inline void requireIterationsWithinLimit(int64_t iterations)
{
    if (iterations > maxIterations)
        fail(ErrorCode::Unsupported, "it is endless or too long: running more than {} iterations is not supported",
             maxIterations);
}

} // namespace xmclrt::import::onnx
