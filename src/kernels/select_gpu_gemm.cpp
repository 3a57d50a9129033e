#include "kernels/layer.hpp"
#include "kernels/selectors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace xmclrt::kernels {
namespace {

using namespace ir;

constexpr int lanes = 4;

struct Tile
{
    int64_t pixels;
    int64_t filters;
    int64_t depth;
    /// What one work-item sums.
    int64_t itemPixels;
    int64_t itemVectors;

    int groupSize() const { return static_cast<int>(pixels / itemPixels * filters / (itemVectors * lanes)); }
    /// Each row of inputs has one spare vector, which spreads the rows over the banks.
    int64_t scratchBytes() const
    {
        return (pixels * (depth + lanes) + depth * filters) * static_cast<int64_t>(sizeof(float));
    }
};

constexpr std::array<Tile, 6> tiles{{{128, 64, 16, 8, 2},
                                     {64, 64, 16, 4, 1},
                                     {64, 32, 16, 4, 1},
                                     {64, 16, 16, 4, 1},
                                     {32, 32, 32, 2, 1},
                                     {16, 16, 64, 1, 1}}};

int64_t tileCount(const Layer& layer, const Tile& tile)
{
    return divideUp(layer.pixels, tile.pixels) * layer.groups * divideUp(layer.filters, tile.filters);
}

/// In multiply-adds of one work-item. A read of local memory costs about as much as eight.
double estimatedTime(const DeviceTraits& device, const Layer& layer, const Tile& tile)
{
    constexpr int64_t workItemsToFillUnit = 256;
    const int64_t perWorkItem =
        tile.itemPixels * tile.itemVectors * lanes * lanes + 8 * (tile.itemPixels + tile.itemVectors * lanes);
    const int64_t workItemsPerUnit = divideUp(tileCount(layer, tile), device.computeUnits) * tile.groupSize();
    const int64_t depth = roundUp(layer.taps() * roundUp(layer.channels, lanes), tile.depth);
    return static_cast<double>(perWorkItem * depth) *
           static_cast<double>(std::max(workItemsPerUnit, workItemsToFillUnit));
}

Launch describe(const Job& job, const Layer& layer, const Tile& tile)
{
    KernelWriter writer = startLayerKernel(job, layer, lanes);
    addPackedWeights(writer, layer, {16, lanes, 64, job.target.storesHalves ? DType::F16 : DType::F32});
    writer.constant("TILE_PIXELS", tile.pixels);
    writer.constant("TILE_FILTERS", tile.filters);
    writer.constant("TILE_DEPTH", tile.depth);
    writer.constant("ITEM_PIXELS", tile.itemPixels);
    writer.constant("ITEM_VECTORS", tile.itemVectors);
    return writer.finish({"common/window.cl", "gpu/gemm.cl"},
                         {tileCount(layer, tile), tile.groupSize(), tile.scratchBytes()});
}

} // namespace

Candidates selectGpuGemm(const Job& job)
{
    const DeviceTraits& device = job.target.device;
    const std::optional<Layer> layer = layerOf(job);
    if (!layer || device.isCpu || layer->isDepthwise())
        return {};

    const Layer typical = withTypicalSize(*layer, job.target);
    std::vector<Tile> ranked(tiles.begin(), tiles.end());
    std::stable_sort(ranked.begin(), ranked.end(), [&](const Tile& a, const Tile& b) {
        return estimatedTime(device, typical, a) < estimatedTime(device, typical, b);
    });
    Candidates candidates;
    for (const Tile& tile : ranked)
        if (tile.groupSize() <= device.maxGroupSize && tile.scratchBytes() <= device.localMemoryBytes)
            candidates.push_back({fmt::format("gpu/gemm {}x{}x{}", tile.pixels, tile.filters, tile.depth),
                                  [=] { return describe(job, *layer, tile); }});
    return candidates;
}

} // namespace xmclrt::kernels
