#include "kernels/gpu_tiles.hpp"
#include "kernels/selectors.hpp"

#include <algorithm>
#include <utility>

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
    int64_t scratchBytes(bool holdsHalves) const
    {
        return (pixels * (depth + lanes) + depth * filters) * (holdsHalves ? 2 : 4);
    }
};

/// Halves have sums of their own beside those in single precision, which leaves room for fewer. Twice as many of them
/// fit a slab.
std::vector<Tile> tilesFor(bool multipliesHalves)
{
    if (multipliesHalves)
        return {{{64, 64, 32, 1.4}, 4, 2}, {{64, 32, 32, 2.5}, 4, 1},  {{32, 32, 64, 1.4}, 2, 1},
                {{64, 16, 32, 4}, 4, 1},   {{16, 16, 128, 1.4}, 1, 1}, {{16, 16, 64, 1.4}, 1, 1}};
    return {{{128, 64, 16, 2.5}, 8, 2}, {{64, 64, 16, 1.4}, 4, 1}, {{64, 32, 16, 2.5}, 4, 1},
            {{32, 32, 32, 1.4}, 2, 1},  {{64, 16, 16, 4}, 4, 1},   {{16, 16, 64, 1.4}, 1, 1}};
}

/// A product of two tensors, with only the sizes that choose a tile.
std::optional<Layer> sizesOfProduct(const Job& job)
{
    constexpr int64_t leastSide = 16;
    const Shape& shape = job.outputShape();
    if (job.as<MatMul>() == nullptr || !isSingleOrHalf(job.step.inputs[0].type.dtype) ||
        std::min(shape.back(), *(shape.end() - 2)) < leastSide)
        return std::nullopt;
    Layer sizes;
    sizes.groups = elementCount({shape.begin(), shape.end() - 2});
    sizes.pixels = *(shape.end() - 2);
    sizes.filters = shape.back();
    sizes.channels = job.step.inputs[0].type.shape.back();
    return sizes;
}

KernelWriter startProductKernel(const Job& job, const Layer& sizes)
{
    const int rank = job.step.output.type.rank();
    KernelWriter writer(job, {orderWithInnermost(rank, rank - 1), lanes});
    auto [leftStrides, rightStrides] = factorStrides(job);
    writer.size("GROUPS", sizes.groups);
    writer.size("GROUP_ROWS", sizes.pixels);
    writer.size("DEPTH", sizes.channels);
    writer.size("RIGHT_DEPTH_STRIDE", std::exchange(rightStrides[rank - 2], 0));
    writer.operand("left", job.step.inputs[0], leftStrides);
    writer.operand("right", job.step.inputs[1], rightStrides);
    return writer;
}

Launch describe(const Job& job, const Layer& layer, const Tile& tile, bool multipliesHalves)
{
    const bool isLayer = channelAxisOfLayer(job.step, job.storages).has_value();
    KernelWriter writer = isLayer ? startLayerKernel(job, layer, lanes) : startProductKernel(job, layer);
    const char* products = multipliesHalves ? "gpu/half_products.cl" : "gpu/float_products.cl";
    std::vector<std::string> templates{products, "gpu/matrix_operands.cl", "gpu/gemm.cl"};
    if (isLayer)
    {
        const DType stored = job.target.storesHalves ? DType::F16 : DType::F32;
        addPackedWeights(writer, layer,
                         multipliesHalves ? Packing{16, lanes, 128, stored, lanes, true}
                                          : Packing{16, lanes, 64, stored});
        templates = {"common/window.cl", products, "gpu/layer_operands.cl", "gpu/gemm.cl"};
    }
    defineTile(writer, tile);
    writer.constant("ITEM_PIXELS", tile.itemPixels);
    writer.constant("ITEM_VECTORS", tile.itemVectors);
    return writer.finish(templates, {tile.countFor(layer), tile.groupSize(), tile.scratchBytes(multipliesHalves)});
}

bool mayMultiplyHalves(const Job& job, bool isLayer)
{
    return job.target.device.hasHalfArithmetic && job.target.storesHalves && isLayer &&
           job.storageOf(job.step.inputs[0]).type.dtype == DType::F16 &&
           (job.step.depthParts > 1 ? job.step.partsEndAsHalves : endsAsHalves(job.step, job.storages));
}

} // namespace

Candidates selectGpuGemm(const Job& job)
{
    const DeviceTraits& device = job.target.device;
    const std::optional<Layer> ownLayer = layerOf(job);
    const std::optional<Layer> layer = ownLayer ? ownLayer : sizesOfProduct(job);
    if (!layer || device.isCpu || layer->isDepthwise())
        return {};

    const int64_t depth = layer->taps() * roundUp(layer->channels, lanes);
    // A shallow layer waits for memory, and would lose accuracy for nothing.
    std::vector<bool> arithmetics{false};
    if (mayMultiplyHalves(job, ownLayer.has_value()))
        arithmetics.insert(depth >= 64 ? arithmetics.begin() : arithmetics.end(), true);
    Candidates candidates;
    for (const bool multipliesHalves : arithmetics)
        for (const Tile& tile : bestFirst(tilesFor(multipliesHalves), *layer, depth, job.target))
            if (tile.groupSize() <= device.maxGroupSize &&
                tile.scratchBytes(multipliesHalves) <= device.localMemoryBytes)
                candidates.push_back({(multipliesHalves ? "gpu/gemm/half " : "gpu/gemm ") + tile.name(),
                                      [=] { return describe(job, *layer, tile, multipliesHalves); }});
    return candidates;
}

} // namespace xmclrt::kernels
