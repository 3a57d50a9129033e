// What the tensor-core kernels for layers have in common: see opencl/nvidia/tile.cl.
#pragma once

#include "kernels/layer.hpp"

namespace xmclrt::kernels {

constexpr int64_t chunkBytes = 16;

struct TensorLayer : Layer
{
    Packing packing;

    int64_t pixelChunks() const { return packing.paddedChannels(*this) / packing.depthRun; }
    int64_t chunks() const { return taps() * pixelChunks(); }
};

/// A work-group's share of a layer, and how many ways its warps divide each side.
struct WarpTile
{
    int64_t pixels;
    int64_t filters;
    int pixelWarps;
    int filterWarps = 1;
    int depthWarps = 1;

    int groupSize() const { return pixelWarps * filterWarps * depthWarps * 32; }
    /// Those of each work-item.
    int64_t sums() const { return pixels * filters * depthWarps / groupSize(); }
    int64_t countFor(const Layer& layer, int64_t pixelCount) const;
    /// Narrowed until it divides the layer's filters evenly.
    WarpTile fittedTo(const TensorLayer& layer) const;
};

/// Defines what nvidia/tile.cl needs.
KernelWriter startTensorKernel(const Job& job, const TensorLayer& layer, const WarpTile& tile, bool isPatched = false);
/// Those up to nvidia/tile.cl, and then these.
std::vector<std::string> tensorTemplates(const std::vector<std::string>& own);

/// Whether the best direct kernel is expected to beat the best staged one.
bool isSmall(const Job& job, const TensorLayer& layer);
/// The best comes first in each.
Candidates directCandidates(const Job& job, const TensorLayer& layer);
Candidates stagedCandidates(const Job& job, const TensorLayer& layer);

} // namespace xmclrt::kernels
