#include "kernels/gpu_tiles.hpp"
#include "kernels/selectors.hpp"

namespace xmclrt::kernels {
namespace {

using namespace ir;

constexpr int lanes = 4;

struct Tile : TileShape
{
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

Launch describe(const Job& job, const Layer& layer, const Tile& tile)
{
    KernelWriter writer = startLayerKernel(job, layer, lanes);
    addPackedWeights(writer, layer, {16, lanes, 64, job.target.storesHalves ? DType::F16 : DType::F32});
    defineTile(writer, tile);
    writer.constant("ITEM_PIXELS", tile.itemPixels);
    writer.constant("ITEM_VECTORS", tile.itemVectors);
    return writer.finish({"common/window.cl", "gpu/gemm.cl"},
                         {tile.countFor(layer), tile.groupSize(), tile.scratchBytes()});
}

} // namespace

Candidates selectGpuGemm(const Job& job)
{
    const DeviceTraits& device = job.target.device;
    const std::optional<Layer> layer = layerOf(job);
    if (!layer || device.isCpu || layer->isDepthwise())
        return {};

    const std::vector<Tile> tiles{{{128, 64, 16, 2.5}, 8, 2}, {{64, 64, 16, 1.4}, 4, 1}, {{64, 32, 16, 2.5}, 4, 1},
                                  {{32, 32, 32, 1.4}, 2, 1},  {{64, 16, 16, 4}, 4, 1},   {{16, 16, 64, 1.4}, 1, 1}};
    Candidates candidates;
    for (const Tile& tile : bestFirst(tiles, *layer, layer->taps() * roundUp(layer->channels, lanes), job.target))
        if (tile.groupSize() <= device.maxGroupSize && tile.scratchBytes() <= device.localMemoryBytes)
            candidates.push_back({"gpu/gemm " + tile.name(), [=] { return describe(job, *layer, tile); }});
    return candidates;
}

} // namespace xmclrt::kernels
