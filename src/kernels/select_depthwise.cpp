#include "kernels/items.hpp"
#include "kernels/layer.hpp"
#include "kernels/selectors.hpp"

#include <fmt/core.h>

namespace xmclrt::kernels {
namespace {

using namespace ir;

Launch describe(const Job& job, const Layer& layer, int lanes, int64_t strip)
{
    KernelWriter writer = startLayerKernel(job, layer, lanes);
    // Packed as one group, each panel holds the taps of one vector of channels.
    Layer oneGroup = layer;
    std::swap(oneGroup.groups, oneGroup.filters);
    addPackedWeights(writer, oneGroup, {lanes, 1, 1, job.target.storesHalves ? DType::F16 : DType::F32});

    const int64_t width = job.outputShape().back();
    writer.constant("STRIP", strip);
    writer.size("OUTPUT_WIDTH", width);
    const int64_t strips = layer.pixels / width * divideUp(width, strip);
    return finishForItems(writer, {"common/window.cl", "common/depthwise.cl"},
                          {strips, writer.columns(), strip * layer.taps()});
}

/// A CPU needs several sums in flight; a GPU needs work-items first, and shares weights between pixels only then.
std::vector<int64_t> stripsByPreference(const Job& job, int lanes)
{
    constexpr int64_t vectorsToFillUnit = 4096;
    const DeviceTraits& device = job.target.device;
    if (device.isCpu)
        return {std::min<int64_t>(4, job.target.pinsSizes ? job.outputShape().back() : 4)};
    if (job.target.pinsSizes && job.step.output.type.elements() / lanes > device.computeUnits * vectorsToFillUnit)
        return {2, 1};
    return {1, 2};
}

} // namespace

Candidates selectDepthwise(const Job& job)
{
    const std::optional<Layer> layer = layerOf(job);
    if (!layer || !layer->isDepthwise())
        return {};
    const int lanes = lanesFor(job.target, layer->groups);
    Candidates candidates;
    for (const int64_t strip : stripsByPreference(job, lanes))
        candidates.push_back(
            {fmt::format("depthwise {}x{}", strip, lanes), [=] { return describe(job, *layer, lanes, strip); }});
    return candidates;
}

} // namespace xmclrt::kernels
