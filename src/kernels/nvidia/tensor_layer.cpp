#include "kernels/nvidia/tensor_layer.hpp"

#include "ir/tensor_of.hpp"
#include "kernels/selectors.hpp"

#include <algorithm>

namespace xmclrt::kernels {
namespace {

using namespace ir;

constexpr int64_t deepestSlabChunks = 8;

/// The same layer over an image that is half as wide and has two pixels' channels in each.
Layer withPairedPixels(Layer layer)
{
    constexpr int64_t lanes = 8;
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

/// A panel is four vectors of results. Halves get wide ones unless those would reach further past the last filter.
Packing packingFor(const Layer& layer, const Target& target)
{
    const int64_t run = target.storesHalves ? 8 : 4;
    const bool isWide = target.storesHalves && roundUp(layer.filters, 32) == roundUp(layer.filters, 16);
    return {isWide ? 32 : 16, run, deepestSlabChunks * run, target.storesHalves ? DType::F16 : DType::F32, run};
}

/// Empty unless the job is a layer whose input is laid out for tensor cores.
std::optional<TensorLayer> tensorLayerOf(const Job& job)
{
    const std::optional<Layer> layer = layerOf(job);
    if (!layer || job.step.channelMultiple == 1)
        return std::nullopt;
    const Packing packing = packingFor(*layer, job.target);
    return TensorLayer{job.step.channelMultiple < packing.depthRun ? withPairedPixels(*layer) : *layer, packing};
}

} // namespace

int64_t WarpTile::countFor(const Layer& layer, int64_t pixelCount) const
{
    return divideUp(pixelCount, pixels) * layer.groups * divideUp(layer.filters, filters);
}

WarpTile WarpTile::fittedTo(const TensorLayer& layer) const
{
    WarpTile tile = *this;
    tile.filters =
        roundUp(divideUp(layer.filters, divideUp(layer.filters, filters)), filterWarps * layer.packing.panelFilters);
    return tile;
}

KernelWriter startTensorKernel(const Job& job, const TensorLayer& layer, const WarpTile& tile, bool isPatched)
{
    KernelWriter writer = startLayerKernel(job, layer, static_cast<int>(layer.packing.panelFilters / 4));
    addPackedWeights(writer, layer, layer.packing);
    writer.constant("TILE_PIXELS", tile.pixels);
    writer.constant("TILE_FILTERS", tile.filters);
    writer.constant("PIXEL_WARPS", tile.pixelWarps);
    writer.constant("FILTER_WARPS", tile.filterWarps);
    writer.constant("DEPTH_WARPS", tile.depthWarps);
    writer.constant("IS_PATCHED", static_cast<int>(isPatched));
    return writer;
}

std::vector<std::string> tensorTemplates(const std::vector<std::string>& own)
{
    std::vector<std::string> templates{"common/window.cl", "nvidia/ptx.cl", "nvidia/products.cl", "nvidia/tile.cl"};
    templates.insert(templates.end(), own.begin(), own.end());
    return templates;
}

Candidates selectTensorCoreGemm(const Job& job)
{
    const std::optional<TensorLayer> layer = tensorLayerOf(job);
    if (!layer)
        return {};
    Candidates direct = directCandidates(job, *layer);
    Candidates staged = stagedCandidates(job, *layer);
    if (!isSmall(job, *layer))
        std::swap(direct, staged);
    direct.insert(direct.end(), staged.begin(), staged.end());
    return direct;
}

} // namespace xmclrt::kernels
