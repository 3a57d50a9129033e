#include "kernels/items.hpp"
#include "kernels/layer.hpp"
#include "kernels/selectors.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace xmclrt::kernels {
namespace {

using namespace ir;

/// What one tile may read. Its weights stay in a small level-2 cache; its input is read far more slowly, and need not.
constexpr int64_t weightShareBytes = 128 << 10;
constexpr int64_t inputShareBytes = 1 << 20;

/// The sums that are held in registers: `pixels` times `vectors` vectors of filters.
struct RegisterBlock
{
    int64_t pixels;
    int64_t vectors;
    int lanes;

    int64_t filters() const { return vectors * lanes; }
};

RegisterBlock registerBlockFor(const Target& target, const Layer& layer)
{
    const int lanes = lanesFor(target, layer.filters);
    const int64_t filterVectors = divideUp(layer.filters, lanes);
    const bool prefersThree = filterVectors % 3 == 0 && filterVectors % 2 != 0;
    const int64_t vectors = prefersThree ? 3 : std::min<int64_t>(filterVectors, 2);

    // One register holds an input and `vectors` hold weights. Each pixel also takes an address register.
    const int64_t registers = target.device.vectorWidth == 16 ? 32 : 16;
    const int64_t most = std::min<int64_t>((registers - 1 - vectors) / vectors, 8);
    if (!target.pinsSizes)
        return {most, vectors, lanes};
    // As few blocks as possible, with as little as possible computed past the last pixel.
    if (layer.pixels <= most)
        return {layer.pixels, vectors, lanes};
    const bool fewerWastesLess = roundUp(layer.pixels, most - 1) * 100 < roundUp(layer.pixels, most) * 96;
    return {fewerWastesLess ? most - 1 : most, vectors, lanes};
}

/// The size of equal parts of `count`, none larger than `most`.
int64_t evenPart(int64_t count, int64_t most)
{
    return divideUp(count, divideUp(count, std::max<int64_t>(most, 1)));
}

Launch describe(const Job& job, const Layer& layer, const RegisterBlock& block)
{
    KernelWriter writer = startLayerKernel(job, layer, block.lanes);
    const Packing packing{block.filters()};
    addPackedWeights(writer, layer, packing);

    const DType inputType = job.storageOf(layer.input).type.dtype;
    const int64_t channelStride = layer.input.addressing.strides[layer.channelAxis];
    const bool rereadsOneZero = layer.channels <= 4 || channelStride < 0 || channelStride > 2;
    const Shape zeroCount{rereadsOneZero ? 1 : layer.channels * 2};
    writer.table("zeros", inputType,
                 tableOf(HostTensor::fromReals({inputType, zeroCount}, std::vector<double>(zeroCount[0]))));
    writer.constant("REREADS_ONE_ZERO", static_cast<int>(rereadsOneZero));
    writer.define("decode_one_input", inputType == DType::F16 ? "decode_half" : "");

    constexpr auto floatBytes = static_cast<int64_t>(sizeof(float));
    const int64_t panels = layer.groups * packing.panelsPerGroup(layer);
    const int64_t tilePanels =
        evenPart(panels, weightShareBytes / (packing.depth(layer) * block.filters() * floatBytes));
    const int64_t panelTiles = divideUp(panels, tilePanels);
    const int64_t blocks = divideUp(layer.pixels, block.pixels);
    const int64_t blockBytes =
        block.pixels * layer.channels * layer.down.window.stride * layer.across.window.stride * floatBytes;
    const int64_t wantedTiles = int64_t{8} * job.target.device.computeUnits;
    const int64_t tileBlocks =
        evenPart(blocks, std::min(inputShareBytes / blockBytes, blocks / divideUp(wantedTiles, panelTiles)));

    writer.constant("BLOCK_PIXELS", block.pixels);
    writer.constant("BLOCK_VECTORS", block.vectors);
    writer.constant("TILE_PANELS", tilePanels);
    writer.size("TILE_PIXELS", tileBlocks * block.pixels);
    return writer.finish({"common/window.cl", "cpu/gemm.cl"}, {divideUp(blocks, tileBlocks) * panelTiles, 1, 0});
}

} // namespace

Candidates selectCpuGemm(const Job& job)
{
    const std::optional<Layer> layer = layerOf(job);
    if (!layer || !job.target.device.isCpu || layer->isDepthwise())
        return {};
    const RegisterBlock block = registerBlockFor(job.target, *layer);
    return {
        {fmt::format("cpu/gemm {}x{}", block.pixels, block.filters()), [=] { return describe(job, *layer, block); }}};
}

} // namespace xmclrt::kernels
