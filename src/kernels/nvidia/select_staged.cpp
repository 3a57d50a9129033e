#include "kernels/nvidia/hopper.hpp"
#include "kernels/nvidia/tensor_layer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace xmclrt::kernels {
namespace {

using namespace ir;

/// One axis of the grid that opencl/nvidia/patches.cl counts pixels through.
struct GridAxis
{
    int64_t outputs;
    int64_t length;
    int64_t phases;
    /// How far beyond an output's own position its last tap lies.
    int64_t reach;
};

GridAxis gridAxisOf(const Layer::Axis& axis, const Shape& output)
{
    const WindowAxis& window = axis.window;
    const int64_t outputs = output[axis.outputAxis];
    const int64_t reach = (window.span() - 1) / window.stride;
    // The padding after one line can be that before the next.
    const int64_t shared = std::max({outputs, window.padBefore + axis.length, outputs + reach - window.padBefore});
    return {outputs, window.stride == 1 ? shared : outputs + reach, std::min(window.stride, window.span()), reach};
}

enum class Method
{
    Warps,
    WarpGroups,
    Patches
};

struct Staging
{
    Method method;
    WarpTile tile;
    /// How many work-groups are to share a compute unit.
    int groups;
    /// It suits a layer that has so many filters, and gives each compute unit so many tiles.
    std::pair<int64_t, int64_t> filters{0, INT64_MAX};
    std::pair<double, double> tilesPerUnit{0, HUGE_VAL};
    int64_t leastChunks = 0;
};

class StagedKernel
{
public:
    StagedKernel(const Job& job, const TensorLayer& layer, const Staging& staging)
        : job_(job), layer_(layer), method_(staging.method), tile_(staging.tile.fittedTo(layer)),
          chunks_(layer.chunks() <= 4 || (method_ == Method::Warps && staging.tile.filters > 64) ? 4 : 8),
          groups_(staging.groups), pixels_(layer.pixels)
    {
        steps_ = divideUp(layer.chunks(), chunks_);
        stageBytes_ = (tile_.pixels + tile_.filters) * chunks_ * chunkBytes;
        if (method_ == Method::Patches)
            layOutPatch();
        constexpr int64_t hopperUnitBytes = 228 << 10;
        constexpr int64_t reservedBytes = 2 << 10;
        const int64_t room =
            method_ == Method::Warps ? job.target.device.localMemoryBytes : hopperUnitBytes / groups_ - reservedBytes;
        stagesThatFit_ = std::min<int64_t>(room / stageBytes_, 6);
    }

    bool fits() const { return stagesThatFit_ >= std::min<int64_t>(steps_, 2); }

    Launch describe() const
    {
        KernelWriter writer = startTensorKernel(job_, layer_, tile_, method_ == Method::Patches);
        // With stages to spare, one slab's products go on while the next one's start.
        const int64_t busyStages = method_ != Method::Warps && stagesThatFit_ >= 4 ? 2 : 1;
        writer.constant("STAGES", steps_ <= stagesThatFit_ ? steps_ + busyStages : stagesThatFit_);
        writer.constant("BUSY_STAGES", busyStages);
        writer.constant("TILE_DEPTH", chunks_ * layer_.packing.depthRun);
        const int64_t scratchBytes = std::min(stagesThatFit_, steps_) * stageBytes_;
        std::vector<std::string> templates{"nvidia/slabs.cl", "nvidia/warp_multiply.cl", "nvidia/staged.cl"};
        if (method_ != Method::Warps)
        {
            writer.constant("LARGE_SCRATCH_BYTES", scratchBytes);
            for (const auto& [name, text] : productMacros(tile_.filters / tile_.filterWarps))
                writer.define(name, text);
            templates = {"nvidia/hopper.cl", "nvidia/slabs.cl", "nvidia/group_multiply.cl", "nvidia/staged.cl"};
        }
        if (method_ == Method::Patches)
        {
            definePatch(writer);
            templates = {"nvidia/hopper.cl", "nvidia/patches.cl", "nvidia/staged.cl"};
        }
        Launch launch = writer.finish(tensorTemplates(templates), {tile_.countFor(layer_, pixels_), tile_.groupSize(),
                                                                   method_ == Method::Warps ? scratchBytes : 0});
        launch.isForHopper = method_ != Method::Warps;
        return launch;
    }

    double tilesPerUnit() const
    {
        const int64_t pixels = method_ == Method::Patches ? pixels_ : layer_.usualPixels(job_.target);
        return static_cast<double>(tile_.countFor(layer_, pixels)) / job_.target.device.computeUnits;
    }

private:
    void layOutPatch()
    {
        down_ = gridAxisOf(layer_.down, job_.outputShape());
        across_ = gridAxisOf(layer_.across, job_.outputShape());
        const bool pairsTaps = layer_.pixelChunks() == 1;
        const WindowAxis& line = layer_.across.window;
        // An odd tap's partner is read too. The last term staggers the banks of a pair's two chunks.
        patchPixels_ = roundUp(tile_.pixels + down_.reach * across_.length + across_.reach + line.dilation, 8) + 4;
        const int64_t pairs = layer_.down.window.size * (pairsTaps ? divideUp(line.size, 2) : line.size);
        pixels_ = job_.outputShape()[0] * down_.length * across_.length;
        steps_ = divideUp(layer_.pixelChunks(), 2);
        stageBytes_ = ((pairsTaps ? 1 : 2) * down_.phases * patchPixels_ + 2 * pairs * tile_.filters) * chunkBytes;
    }

    void definePatch(KernelWriter& writer) const
    {
        writer.constant("IMAGES", job_.outputShape()[0]);
        writer.constant("IMAGE_STRIDE", layer_.input.addressing.strides[0]);
        writer.constant("OUTPUT_HEIGHT", down_.outputs);
        writer.constant("OUTPUT_WIDTH", across_.outputs);
        writer.constant("GRID_HEIGHT", down_.length);
        writer.constant("GRID_WIDTH", across_.length);
        writer.constant("PHASES", down_.phases);
        writer.constant("PATCH_PIXELS", patchPixels_);
    }

    Job job_;
    TensorLayer layer_;
    Method method_;
    WarpTile tile_;
    int64_t chunks_;
    int groups_;
    int64_t pixels_;
    int64_t steps_ = 0;
    int64_t stageBytes_ = 0;
    int64_t stagesThatFit_ = 0;
    GridAxis down_{};
    GridAxis across_{};
    int64_t patchPixels_ = 0;
};

bool isAvailable(Method method, const TensorLayer& layer, const Target& target)
{
    if (method == Method::Warps)
        return true;
    const bool hasPatches =
        target.pinsSizes && layer.down.outputAxis >= 0 && layer.taps() > 1 && layer.across.window.stride == 1;
    return target.device.hasWarpGroups && target.storesHalves && (method == Method::WarpGroups || hasPatches);
}

/// The first that suits a layer is the fastest, by measurements on an H200.
const std::vector<Staging>& stagings()
{
    constexpr int64_t any = INT64_MAX;
    static const std::vector<Staging> all{{Method::Patches, {512, 32, 8}, 2, {0, 32}, {8, HUGE_VAL}},
                                          {Method::Patches, {256, 64, 8}, 2, {0, 32}, {1, HUGE_VAL}},
                                          {Method::Patches, {128, 64, 4}, 4, {0, 64}, {3, HUGE_VAL}},
                                          {Method::Patches, {128, 128, 8}, 2, {65, any}, {1.01, HUGE_VAL}},
                                          {Method::Patches, {128, 128, 8}, 1, {65, any}, {0.6, HUGE_VAL}},
                                          {Method::Patches, {128, 64, 8}, 2},
                                          {Method::WarpGroups, {128, 256, 8}, 1, {1024, any}, {0.7, 1}, 64},
                                          {Method::WarpGroups, {128, 128, 8}, 2, {1025, any}, {3, HUGE_VAL}, 48},
                                          {Method::WarpGroups, {64, 128, 4}, 3, {0, any}, {1.5, HUGE_VAL}},
                                          {Method::WarpGroups, {64, 64, 4}, 4},
                                          {Method::Warps, {64, 128, 2, 2}, 4, {0, any}, {2.5, HUGE_VAL}},
                                          {Method::Warps, {64, 64, 2, 2}, 4}};
    return all;
}

} // namespace

Candidates stagedCandidates(const Job& job, const TensorLayer& layer)
{
    const auto isWithin = [](auto value, auto range) { return value >= range.first && value <= range.second; };
    Candidates suited;
    Candidates others;
    for (const Staging& staging : stagings())
    {
        if (!isAvailable(staging.method, layer, job.target))
            continue;
        const StagedKernel kernel(job, layer, staging);
        const bool suits = isWithin(layer.filters, staging.filters) &&
                           isWithin(kernel.tilesPerUnit(), staging.tilesPerUnit) &&
                           layer.chunks() >= staging.leastChunks;
        const char* method = staging.method == Method::Warps     ? "mma"
                             : staging.method == Method::Patches ? "patches"
                                                                 : "wgmma";
        if (kernel.fits())
            (suits ? suited : others)
                .push_back({fmt::format("nvidia/gemm/{} {}x{}/{}", method, staging.tile.pixels, staging.tile.filters,
                                        staging.groups),
                            [kernel] { return kernel.describe(); }});
    }
    suited.insert(suited.end(), others.begin(), others.end());
    return suited;
}

} // namespace xmclrt::kernels
