#include "kernels/cpu/registers.hpp"
#include "kernels/items.hpp"
#include "kernels/layer.hpp"
#include "kernels/selectors.hpp"

#include <fmt/core.h>

namespace xmclrt::kernels {
namespace {

using namespace ir;

/// A GPU's work-group that takes many pixels of few channels finds most of its taps and weights in its cache. Returns
/// how many vectors of a pixel it takes, or zero for all.
int64_t vectorRunFor(const Target& target, int64_t channels, int lanes)
{
    constexpr int64_t sectorBytes = 32;
    const int64_t sectorChannels = sectorBytes / (target.storesHalves ? 2 : 4);
    for (const int64_t sectors : {4, 5, 3, 2})
        if (target.pinsSizes && channels % (sectors * sectorChannels) == 0)
            return sectors * sectorChannels / lanes;
    return 0;
}

Launch describe(const Job& job, const Layer& layer, int lanes, int64_t strip)
{
    KernelWriter writer = startLayerKernel(job, layer, lanes);
    // Packed as one group. A CPU reads one vector's taps in a row, and a GPU one tap's vectors.
    Layer oneGroup = layer;
    std::swap(oneGroup.groups, oneGroup.filters);
    addPackedWeights(writer, oneGroup,
                     {job.target.device.isCpu ? lanes : roundUp(layer.groups, 8), 1, 1,
                      job.target.storesHalves ? DType::F16 : DType::F32});

    const int64_t width = job.outputShape().back();
    writer.constant("STRIP", strip);
    writer.size("OUTPUT_WIDTH", width);
    if (job.target.device.isCpu)
    {
        // How far the last strip reads past the end of a line.
        const WindowAxis& across = layer.across.window;
        const int64_t end = (roundUp(width, strip) - 1) * across.stride + across.span() - across.padBefore;
        writer.define("OVERHANG", job.target.pinsSizes ? fmt::format("({})", end - layer.across.length) : "SPAN");
    }
    const int64_t strips = layer.pixels / width * divideUp(width, strip);
    Items items{strips, writer.columns(), strip * layer.taps()};
    if (const int64_t run = vectorRunFor(job.target, layer.groups, lanes); run > 0 && strip == 1)
    {
        items.rowRun = strips / job.outputShape()[0];
        items.vectorRun = run;
    }
    return finishForItems(writer, {"common/window.cl", "common/depthwise.cl"}, items);
}

struct Item
{
    int64_t strip;
    int lanes;
};

/// A CPU needs several sums in flight; a GPU needs work-items first, and shares weights between pixels only then.
std::vector<Item> itemsByPreference(const Job& job, const Layer& layer)
{
    const DeviceTraits& device = job.target.device;
    const int lanes = lanesFor(job.target, layer.groups);
    if (device.isCpu)
    {
        // The sums and one line of the input must fit the registers.
        const WindowAxis& across = layer.across.window;
        const int64_t most =
            std::clamp<int64_t>((registersOf(device) - 2 - across.span()) / (1 + across.stride), 4, 11);
        return {{job.target.pinsSizes ? rowsInBlock(job.outputShape().back(), most) : 4, lanes}};
    }
    const int narrow = std::min(lanes, 4);
    const int64_t elements = job.target.pinsSizes ? job.step.output.type.elements() / device.computeUnits : 0;
    const Item wide =
        layer.across.window.stride > 1 ? Item{2, narrow} : Item{job.outputShape().back() % 7 == 0 ? 7 : 4, narrow};
    const int fewest = elements <= 430 ? 2 : elements <= 1200 ? 4 : lanes;
    const Item single{1, job.target.pinsSizes ? std::min(fewest, lanes) : lanes};
    return elements > 4000 ? std::vector{wide, single}
                           : std::vector{single, job.target.pinsSizes ? wide : Item{2, lanes}};
}

} // namespace

Candidates selectDepthwise(const Job& job)
{
    const std::optional<Layer> layer = layerOf(job);
    if (!layer || !layer->isDepthwise())
        return {};
    Candidates candidates;
    for (const Item& item : itemsByPreference(job, *layer))
        candidates.push_back({fmt::format("depthwise {}x{}", item.strip, item.lanes),
                              [=] { return describe(job, *layer, item.lanes, item.strip); }});
    return candidates;
}

} // namespace xmclrt::kernels
