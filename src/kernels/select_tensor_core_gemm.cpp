#include "ir/tensor_of.hpp"
#include "kernels/gpu_tiles.hpp"
#include "kernels/selectors.hpp"

#include <algorithm>

namespace xmclrt::kernels {
namespace {

using namespace ir;

constexpr int lanes = 8;
constexpr int warpSize = 32;
constexpr int64_t panelFilters = 32;
constexpr int64_t fragmentDepth = 16;
constexpr int64_t halfBytes = 2;
constexpr int64_t maxStages = 6;

/// Adds how many ways the work-group's warps divide each side.
struct Tile : TileShape
{
    int pixelWarps;
    int filterWarps;
    int depthWarps;

    int groupSize() const { return pixelWarps * filterWarps * depthWarps * warpSize; }
    int64_t stageBytes() const { return (pixels + filters) * depth * halfBytes; }
    /// Warps that divide the depth hand their sums to the first of them.
    int64_t handOverBytes() const { return (depthWarps - 1) * pixels * filters * static_cast<int64_t>(sizeof(float)); }
};

/// The order in which a warp's lanes hold a 16x32 block of weights for four mma.m16n8k16 instructions. The filters are
/// dealt out so that each lane ends with eight neighbours, which it stores as one vector.
int64_t placeInFragments(int64_t depth, int64_t filter)
{
    const int64_t instruction = filter % 8 / 2;
    const int64_t instructionColumn = filter / 8 * 2 + filter % 2;
    const int64_t lane = instructionColumn * 4 + depth % 8 / 2;
    const int64_t inLane = instruction % 2 * 4 + depth % fragmentDepth / 8 * 2 + depth % 2;
    return ((depth / fragmentDepth * 2 + instruction / 2) * warpSize + lane) * lanes + inLane;
}

constexpr Packing packing{panelFilters, lanes, 128, DType::F16, placeInFragments};

/// The same layer over an image that is half as wide and has two pixels' channels in each.
Layer withPairedPixels(Layer layer)
{
    constexpr int64_t pitch = lanes / 2;
    const WindowAxis window = layer.across.window;
    const int64_t shift = window.padBefore % 2;
    const int64_t pairs = divideUp(window.size + shift, 2);
    const int64_t rows = layer.down.window.size;

    const std::vector<float> weights = layer.weights.toFloats();
    std::vector<float> paired(layer.filters * rows * pairs * lanes);
    std::vector<int64_t> sources;
    const Shape shape{layer.filters, layer.channels, rows, window.size};
    forEachOffset(shape, layer.weightAddressing, [&](int64_t offset) { sources.push_back(offset); });
    auto source = sources.begin();
    forEachOffset(shape, {shift * pitch, {rows * pairs * lanes, 1, pairs * lanes, pitch}},
                  [&](int64_t offset) { paired[offset] = weights[*source++]; });

    layer.weights = vectorOf(DType::F32, std::move(paired));
    layer.weightAddressing = {0, {rows * pairs * lanes, 1, pairs * lanes, lanes}};
    layer.channels = lanes;
    layer.across.window = {pairs, window.stride / 2, 1, divideUp(window.padBefore, 2), divideUp(window.padAfter, 2)};
    layer.across.length /= 2;
    layer.across.stride = lanes;
    return layer;
}

int64_t depthOf(const Layer& layer)
{
    return layer.taps() * packing.paddedChannels(layer);
}

int64_t stepCount(const Layer& layer, const Tile& tile)
{
    return divideUp(depthOf(layer), tile.depth);
}

int64_t stageCount(const DeviceTraits& device, const Layer& layer, const Tile& tile)
{
    return std::min({device.localMemoryBytes / tile.stageBytes(), maxStages, stepCount(layer, tile) + 1});
}

Launch describe(const Job& job, const Layer& layer, const Tile& tile)
{
    KernelWriter writer = startLayerKernel(job, layer, lanes);
    addPackedWeights(writer, layer, packing);
    const int64_t stages = stageCount(job.target.device, layer, tile);
    defineTile(writer, tile);
    writer.constant("PIXEL_WARPS", tile.pixelWarps);
    writer.constant("FILTER_WARPS", tile.filterWarps);
    writer.constant("DEPTH_WARPS", tile.depthWarps);
    writer.constant("STAGES", stages);
    const int64_t scratchBytes =
        std::max(std::min(stages, stepCount(layer, tile)) * tile.stageBytes(), tile.handOverBytes());
    return writer.finish({"common/window.cl", "nvidia/ptx.cl", "nvidia/gemm.cl"},
                         {tile.countFor(layer), tile.groupSize(), scratchBytes});
}

} // namespace

Candidates selectTensorCoreGemm(const Job& job)
{
    std::optional<Layer> layer = layerOf(job);
    if (!layer || job.step.channelMultiple == 1)
        return {};
    if (job.step.channelMultiple < lanes)
        layer = withPairedPixels(*layer);

    const std::vector<Tile> tiles{{{64, 128, 32, 2.5}, 2, 2, 1}, {{64, 64, 64, 0.7}, 2, 2, 1},
                                  {{64, 64, 32, 0.7}, 2, 2, 1},  {{32, 64, 64, 0.7}, 2, 2, 2},
                                  {{64, 32, 32, 1.4}, 4, 1, 1},  {{16, 32, 128, 0.7}, 1, 1, 4}};
    Candidates candidates;
    for (const Tile& tile : bestFirst(tiles, *layer, depthOf(*layer), job.target))
        if (stageCount(job.target.device, *layer, tile) >= 2)
            candidates.push_back({"nvidia/gemm " + tile.name(), [=] { return describe(job, *layer, tile); }});
    return candidates;
}

} // namespace xmclrt::kernels
