#include "kernels/cpu/registers.hpp"
#include "kernels/layer.hpp"
#include "kernels/selectors.hpp"

#include <fmt/core.h>

#include <numeric>

namespace xmclrt::kernels {
namespace {

using namespace ir;

constexpr int64_t side = 4;
constexpr int64_t points = 6;
constexpr int64_t products = points * points;
/// Of a level-2 cache, which the weights and the images pass through as well.
constexpr int64_t usualScratchBytes = 640 << 10;

/// How a layer is cut up.
struct Tiling
{
    int64_t lanes = 0;
    int64_t panelVectors = 0;
    int64_t chunkVectors = 0;
    int64_t chunks = 0;
    int64_t panels = 0;
    int64_t blockSquares = 1;
    int64_t tileSquares = 1;
    int64_t panelTiles = 1;
    bool keepsWeightsInRegisters = false;

    int64_t scratchBytes() const
    {
        const int64_t vectors =
            products * (chunks * (tileSquares * chunkVectors + 1) + tileSquares * panelVectors + 1) +
            points * (chunkVectors * lanes + 1) * panelVectors;
        return vectors * lanes * static_cast<int64_t>(sizeof(float));
    }

    /// Roughly, in cycles, until the last thread is done.
    double timeFor(int64_t squares, int64_t threads) const
    {
        constexpr int64_t forEachTransform = 100;
        constexpr int64_t forEachWeight = 60;
        const int64_t channels = chunks * chunkVectors * lanes;
        // Too few sums leave the multipliers waiting.
        const int64_t forEachChannel =
            tileSquares / blockSquares * products *
            (std::max<int64_t>(blockSquares * panelVectors, keepsWeightsInRegisters ? 0 : 8) + 1) / 2;
        const int64_t forWeights =
            keepsWeightsInRegisters ? tileSquares / blockSquares * forEachWeight / 2 : panelVectors * forEachWeight;
        const int64_t forEachPanel =
            channels * (forEachChannel + forWeights) + tileSquares * panelVectors * forEachTransform;
        const int64_t forEachTile =
            tileSquares * channels / lanes * forEachTransform + divideUp(panels, panelTiles) * forEachPanel;
        return static_cast<double>(divideUp(divideUp(squares, tileSquares) * panelTiles, threads)) *
               static_cast<double>(forEachTile);
    }
};

int64_t squaresOf(const Job& job)
{
    const Shape& shape = job.outputShape();
    return shape[0] * divideUp(shape[2], side) * divideUp(shape[3], side);
}

/// All but the squares.
Tiling panelsAndChunksFor(const Job& job, const Layer& layer)
{
    constexpr int64_t mostSquaresInRegisters = 16;
    constexpr int64_t usualChunkChannels = 32;
    const DeviceTraits& device = job.target.device;
    Tiling tiling{device.vectorWidth};
    tiling.keepsWeightsInRegisters =
        registersOf(device) == 32 && job.target.pinsSizes && squaresOf(job) <= mostSquaresInRegisters;
    const int64_t filterVectors = divideUp(layer.filters, tiling.lanes);
    const int64_t channelVectors = divideUp(layer.channels, tiling.lanes);
    tiling.panelVectors = tiling.keepsWeightsInRegisters ? 1 : filterVectors <= 3 ? filterVectors : 2;
    tiling.panels = divideUp(filterVectors, tiling.panelVectors);
    tiling.chunkVectors = std::gcd(usualChunkChannels / tiling.lanes, channelVectors);
    tiling.chunks = channelVectors / tiling.chunkVectors;
    return tiling;
}

Tiling tilingFor(const Job& job, const Layer& layer)
{
    constexpr int64_t mostTileSquares = 56;
    const DeviceTraits& device = job.target.device;
    const int64_t threads = device.computeUnits;
    const int64_t squares = job.target.pinsSizes ? squaresOf(job) : layer.usualPixels(job.target) / (side * side);
    const int64_t room = std::min(usualScratchBytes, device.localMemoryBytes);

    Tiling best = panelsAndChunksFor(job, layer);
    const int64_t mostInBlock = mostRowsOfSums(device, best.keepsWeightsInRegisters ? points : best.panelVectors);
    for (Tiling tried = best; tried.blockSquares <= mostInBlock; ++tried.blockSquares)
        for (tried.tileSquares = tried.blockSquares;
             tried.tileSquares <= mostTileSquares && tried.scratchBytes() <= room;
             tried.tileSquares += tried.blockSquares)
            for (tried.panelTiles = 1; tried.panelTiles <= std::min(tried.panels, threads); ++tried.panelTiles)
                if (tried.timeFor(squares, threads) < best.timeFor(squares, threads))
                    best = tried;
    if (!job.target.pinsSizes)
        best.panelTiles = std::min(divideUp(threads, divideUp(squaresOf(job), best.tileSquares)), best.panels);
    return best;
}

Launch describe(const Job& job, const Layer& layer, const Tiling& tiling)
{
    KernelWriter writer = startLayerKernel(job, layer, static_cast<int>(tiling.lanes));
    Packing packing{tiling.panelVectors * tiling.lanes, tiling.lanes};
    packing.putsTapsLast = true;
    addPackedWeights(writer, layer, packing);
    addZeros(writer, DType::F32, layer.channels);
    writer.constant("CHUNK_CHANNELS", tiling.chunkVectors * tiling.lanes);
    writer.constant("KEEPS_WEIGHTS_IN_REGISTERS", static_cast<int>(tiling.keepsWeightsInRegisters));
    writer.constant("BLOCK_SQUARES", tiling.blockSquares);
    writer.constant("TILE_SQUARES", tiling.tileSquares);
    writer.size("PANEL_TILES", tiling.panelTiles);
    writer.size("SQUARES", squaresOf(job));
    writer.size("OUTPUT_HEIGHT", job.outputShape()[2]);
    writer.size("OUTPUT_WIDTH", job.outputShape()[3]);
    return writer.finish(
        {"common/window.cl", "cpu/prefetch.cl", "cpu/winograd.cl"},
        {divideUp(squaresOf(job), tiling.tileSquares) * tiling.panelTiles, 1, tiling.scratchBytes(), layer.pixels});
}

} // namespace

Candidates selectWinograd(const Job& job)
{
    if (!suitsWinograd(job.step, job.storages, job.target))
        return {};
    const Layer layer = layerOf(job).value();
    const Tiling tiling = tilingFor(job, layer);
    return {{fmt::format("cpu/winograd {}/{}x{}", tiling.blockSquares, tiling.tileSquares,
                         tiling.panelVectors * tiling.lanes),
             [=] { return describe(job, layer, tiling); }}};
}

} // namespace xmclrt::kernels
