#include "kernels/nvidia/tensor_layer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace xmclrt::kernels {
namespace {

using namespace ir;

/// How a warp takes its part of the depth.
struct Passes
{
    int64_t count;
    /// The steps of each, whose operands are all in registers at once.
    int64_t steps;
};

Passes passesOf(const TensorLayer& layer, const WarpTile& tile, const Target& target)
{
    const int64_t stepRegisters = (tile.pixels / tile.pixelWarps + tile.filters / tile.filterWarps) / 2;
    const int64_t spareRegisters = (target.storesHalves ? 96 : 80) - tile.sums();
    const int64_t steps = divideUp(layer.chunks(), int64_t{4} * tile.depthWarps);
    const int64_t count = divideUp(steps, std::max<int64_t>(spareRegisters / stepRegisters, 1));
    return {count, divideUp(steps, count)};
}

/// The narrowest tiles need narrow panels.
TensorLayer packedFor(TensorLayer layer, const WarpTile& tile)
{
    layer.packing.panelFilters = std::min(layer.packing.panelFilters, tile.filters);
    return layer;
}

Launch describe(const Job& job, const TensorLayer& layer, const WarpTile& tile)
{
    KernelWriter writer = startTensorKernel(job, layer, tile);
    writer.constant("STEPS_AHEAD", passesOf(layer, tile, job.target).steps);
    const int64_t handedOver = tile.depthWarps > 1 ? tile.sums() * tile.groupSize() : 0;
    return writer.finish(tensorTemplates({"nvidia/direct.cl"}), {tile.countFor(layer, layer.pixels), tile.groupSize(),
                                                                 handedOver * static_cast<int64_t>(sizeof(float))});
}

/// In a chain. The weights of the terms come from a fit to the times of rival tiles on an H200.
double microsecondsOf(const Job& job, const TensorLayer& layer, const WarpTile& tile)
{
    const auto tiles = static_cast<double>(tile.countFor(layer, layer.usualPixels(job.target)));
    const double load = tiles / std::max(job.step.shareOfRound * job.target.device.computeUnits, 1.0);
    const Passes passes = passesOf(layer, tile, job.target);
    const double waits = 0.74 * static_cast<double>(passes.count) + (tile.depthWarps > 1 ? 0.41 : 0);
    const auto steps = static_cast<double>(passes.count * passes.steps);
    const auto panels = static_cast<double>(tile.filters) / tile.filterWarps / 16;
    const auto fragments = static_cast<double>(tile.pixels) / tile.pixelWarps / 16;
    const double step = panels * (0.04 + fragments * (job.target.storesHalves ? 0.015 : 0.06));
    const double work = steps * step + static_cast<double>(tile.pixels * tile.filters) * 8e-5;
    // Two tiles on a unit wait at the same time, but leave no room there for the next round to fetch its weights.
    const double crowding = 0.9 * std::max(load - 1, 0.0) + 0.7 * std::clamp(load - 1, 0.0, 1.0);
    return 0.8 + std::max(load / 2, 1.0) * waits + std::ceil(load) * work + crowding;
}

std::vector<WarpTile> bestFirst(const Job& job, const TensorLayer& layer)
{
    std::vector<WarpTile> tiles{{16, 16, 1, 1, 8}, {16, 32, 1, 1, 8}, {16, 64, 1, 2, 4}, {32, 32, 1, 1, 8},
                                {32, 32, 2, 1, 4}, {32, 64, 1, 2, 4}, {64, 32, 2, 1, 4}, {64, 32, 4, 1, 2},
                                {64, 64, 2, 2, 2}, {64, 64, 4, 2},    {128, 32, 8},      {128, 64, 4, 2},
                                {256, 32, 8},      {512, 16, 8}};
    for (WarpTile& tile : tiles)
        tile = tile.fittedTo(packedFor(layer, tile));
    std::stable_sort(tiles.begin(), tiles.end(), [&](const WarpTile& a, const WarpTile& b) {
        return microsecondsOf(job, layer, a) < microsecondsOf(job, layer, b);
    });
    return tiles;
}

} // namespace

bool isSmall(const Job& job, const TensorLayer& layer)
{
    const auto pixels = static_cast<double>(layer.usualPixels(job.target));
    const double products =
        pixels * static_cast<double>(layer.groups * layer.filters * layer.chunks() * layer.packing.depthRun);
    // A staged kernel needs a launch of its own. With one item, the host's launches are what a run waits for.
    const double launch = job.target.chainsSteps() && job.outputShape()[0] == 1 ? 10 : 6.5;
    const double staged = launch + products / (job.target.storesHalves ? 2e8 : 3e7);
    return microsecondsOf(job, layer, bestFirst(job, layer)[0]) * job.step.shareOfRound < staged;
}

Candidates directCandidates(const Job& job, const TensorLayer& layer)
{
    Candidates candidates;
    for (const WarpTile& tile : bestFirst(job, layer))
        candidates.push_back({fmt::format("nvidia/gemm/direct {}x{}/{}", tile.pixels, tile.filters, tile.depthWarps),
                              [=] { return describe(job, packedFor(layer, tile), tile); }});
    return candidates;
}

} // namespace xmclrt::kernels
