#include "kernels/cpu/registers.hpp"
#include "kernels/items.hpp"
#include "kernels/layer.hpp"
#include "kernels/selectors.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace xmclrt::kernels {
namespace {

using namespace ir;

/// What one tile may read, so that both stay in a small level-2 cache.
constexpr int64_t weightShareBytes = 128 << 10;
constexpr int64_t inputShareBytes = 384 << 10;
/// The weights of a network whose layers are all smaller than this are likely to stay in the last cache.
constexpr int64_t residentWeightBytes = 480 << 10;
constexpr auto floatBytes = static_cast<int64_t>(sizeof(float));
constexpr int64_t cacheLine = 64;

/// The output's pixels come in runs of `count`, whose windows lie `step` apart in the input.
struct EvenPixels
{
    int64_t count = 1;
    int64_t step = 0;
    /// There is one run, and no window reaches into the padding.
    bool areAll = false;
};

EvenPixels evenPixelsOf(const Job& job, const Layer& layer)
{
    const bool hasPadding = layer.down.window.isPadded() || layer.across.window.isPadded();
    EvenPixels even;
    for (int axis = job.step.output.type.rank() - 1; axis >= 0; --axis)
    {
        const int64_t length = job.outputShape()[axis];
        int64_t step = layer.input.addressing.strides[axis];
        for (const Layer::Axis* spatial : {&layer.down, &layer.across})
            step *= spatial->outputAxis == axis ? spatial->window.stride : 1;
        if (axis != layer.channelAxis && length > 1 && even.count > 1 && step != even.step * even.count)
            return even;
        if (axis != layer.channelAxis)
            even = {even.count * length, even.count > 1 ? even.step : step};
        if (hasPadding)
            return even;
    }
    even.areAll = job.target.pinsSizes;
    return even;
}

/// The sums that are held in registers: `vectors` for each of `pixels`.
struct RegisterBlock
{
    int64_t pixels;
    int64_t vectors;
    int lanes;
    /// Each vector belongs to one filter.
    bool sumsLanes;

    int64_t filters() const { return sumsLanes ? vectors : vectors * lanes; }
};

/// Adding up a vector's lanes takes about three instructions.
bool gainsBySummingLanes(const Job& job, const Layer& layer)
{
    const int64_t lanes = job.target.device.vectorWidth;
    const int64_t depth = layer.channels * layer.taps();
    return layer.channels % lanes == 0 && isContiguous(layer.input, layer.channelAxis) &&
           job.storageOf(layer.input).type.dtype == DType::F32 &&
           (layer.filters * depth / lanes + 3 * (layer.filters + 3)) * 5 < depth * 4;
}

RegisterBlock registerBlockFor(const Job& job, const Layer& layer)
{
    const DeviceTraits& device = job.target.device;
    const bool sumsLanes = gainsBySummingLanes(job, layer);
    // No instruction multiplies bytes into fewer than four lanes.
    const int lanes = sumsLanes ? device.vectorWidth
                                : std::max(lanesFor(job.target, layer.filters), multipliesBytes(job.step) ? 4 : 1);
    int64_t vectors = sumsLanes ? layer.filters : vectorsInRowOfSums(device, divideUp(layer.filters, lanes));
    // Unrolled taps leave the compiler short of registers.
    if (layer.channels <= 4 && vectors == 4)
        vectors = 2;
    int64_t most = sumsLanes ? (registersOf(device) - 1) / (vectors + 1) : mostRowsOfSums(device, vectors);
    // Each pixel that has a place of its own also takes an address register.
    most = std::min<int64_t>(most, evenPixelsOf(job, layer).areAll ? 12 : 8);
    return {job.target.pinsSizes ? rowsInBlock(layer.pixels, most) : most, vectors, lanes, sumsLanes};
}

struct Tiles
{
    int64_t ofPixels;
    int64_t ofPanels;
};

/// Threads share out the pixels, as they do in the layers around this one, unless the weights are much the larger.
Tiles tilesFor(const Job& job, const Layer& layer, int64_t blocks, int64_t panels, int64_t panelBytes)
{
    const int64_t threads = job.target.device.computeUnits;
    const int64_t wanted = 4 * threads;
    const auto inputBytes = static_cast<int64_t>(layer.input.type.bytes());
    Tiles tiles{divideUp(inputBytes, inputShareBytes),
                divideUp(panels, std::max<int64_t>(weightShareBytes / panelBytes, 1))};
    if (blocks < threads || panels * panelBytes > 2 * (inputBytes + static_cast<int64_t>(job.step.output.type.bytes())))
        tiles.ofPanels = std::min(roundUp(std::max(tiles.ofPanels, wanted), threads), panels);
    else
        tiles.ofPixels = roundUp(tiles.ofPixels, threads);
    tiles.ofPixels =
        std::min(tiles.ofPixels * divideUp(wanted, tiles.ofPixels * tiles.ofPanels), std::max<int64_t>(blocks / 2, 1));
    return tiles;
}

/// More than a bias and a clamp.
bool hasLongFusedWork(const Step& step)
{
    int simpleOnes = 0;
    for (const Term& term : step.terms)
        if (const auto* apply = std::get_if<Term::Apply>(&term.source))
            if (const Op op = apply->op; (op != Op::Add && op != Op::Min && op != Op::Max) || ++simpleOnes > 3)
                return true;
    return false;
}

void addPadding(KernelWriter& writer, const Layer& layer, DType dtype)
{
    const int64_t channelStride = layer.input.addressing.strides[layer.channelAxis];
    const bool rereadsOneZero = layer.channels <= 4 || channelStride < 0 || channelStride > 2;
    addZeros(writer, dtype, rereadsOneZero ? 4 : layer.channels * 2);
    writer.constant("REREADS_ONE_ZERO", static_cast<int>(rereadsOneZero));
}

Launch describe(const Job& job, const Layer& layer, const RegisterBlock& block)
{
    KernelWriter writer = startLayerKernel(job, layer, block.lanes);
    const bool takesBytes = multipliesBytes(job.step);
    const int64_t channelStep = takesBytes ? 4 : block.sumsLanes ? block.lanes : 1;
    const Packing packing{block.filters(), channelStep, 1, takesBytes ? DType::I8 : DType::F32, channelStep, true};
    writer.constant("MULTIPLIES_BYTES", static_cast<int>(takesBytes));
    writer.constant("CHANNEL_STEP", channelStep);
    addPackedWeights(writer, layer, packing);
    const DType inputType = job.storageOf(layer.input).type.dtype;
    addPadding(writer, layer, inputType);
    writer.define("decode_one_input", inputType == DType::F16 ? "decode_half" : "");

    const EvenPixels even = evenPixelsOf(job, layer);
    writer.size("EVEN_PIXELS", even.count);
    writer.size("PIXEL_STEP", even.step);
    writer.constant("IS_ALWAYS_PLAIN", static_cast<int>(even.areAll));
    writer.constant("IS_PINNED", static_cast<int>(job.target.pinsSizes));
    writer.constant("SUMS_LANES", static_cast<int>(block.sumsLanes));
    writer.constant("BLOCK_PIXELS", block.pixels);
    writer.constant("BLOCK_VECTORS", block.vectors);
    writer.constant("STORES_UNROLLED",
                    hasLongFusedWork(job.step) || !job.target.pinsSizes ? divideUp(4, block.vectors) : block.pixels);
    const int64_t steps = layer.channels / channelStep;
    writer.constant("CHANNELS_UNROLLED", block.sumsLanes ? 1 : steps <= 4 ? steps : 2);
    writer.constant("TAPS_UNROLLED", layer.channels * layer.across.window.size <= 9 ? layer.across.window.size : 1);

    const int64_t blocks = divideUp(layer.pixels, block.pixels);
    const int64_t panels = layer.groups * packing.panelsPerGroup(layer);
    const int64_t panelBytes = packing.depth(layer) * block.filters() * (takesBytes ? 1 : floatBytes);
    const Tiles tiles = tilesFor(job, layer, blocks, panels, panelBytes);
    writer.size("PIXEL_TILES", tiles.ofPixels);
    writer.size("PANEL_TILES", tiles.ofPanels);
    // A tile with few pixels would spend much of its time waiting for its weights.
    const int64_t tileBlocks = job.target.pinsSizes ? divideUp(blocks, tiles.ofPixels) : 8;
    const bool fetchesAhead = tileBlocks <= 48 && panels * panelBytes > residentWeightBytes;
    writer.constant("AHEAD_BYTES",
                    fetchesAhead ? std::min(divideUp(block.vectors * block.lanes * floatBytes, tileBlocks), cacheLine)
                                 : 0);
    return writer.finish({"common/window.cl", "cpu/prefetch.cl", "cpu/gemm.cl"},
                         {tiles.ofPixels * tiles.ofPanels, 1, 0, layer.pixels});
}

} // namespace

Candidates selectCpuGemm(const Job& job)
{
    const std::optional<Layer> layer = layerOf(job);
    if (!layer || !job.target.device.isCpu || layer->isDepthwise())
        return {};
    const RegisterBlock block = registerBlockFor(job, *layer);
    return {
        {fmt::format("cpu/gemm {}x{}", block.pixels, block.filters()), [=] { return describe(job, *layer, block); }}};
}

} // namespace xmclrt::kernels
