#include "kernels/layer.hpp"

#include "ir/fail.hpp"
#include "ir/half.hpp"
#include "ir/tensor_of.hpp"

#include <xxhash.h>

#include <array>

namespace xmclrt::kernels {
namespace {

using namespace ir;

void describeConvolution(const Convolution& convolution, const Operand& weights, Layer& layer)
{
    const auto axisAt = [&](int axis) {
        return Layer::Axis{convolution.window[axis - 2], layer.input.type.shape[axis],
                           layer.input.addressing.strides[axis], axis};
    };
    layer.across = axisAt(layer.input.type.rank() - 1);
    layer.weightAddressing = weights.addressing;
    if (convolution.window.size() == 2)
        layer.down = axisAt(2);
    else
        layer.weightAddressing.strides.insert(layer.weightAddressing.strides.begin() + 2, 0);
    layer.groups = convolution.groups;
    layer.channels = weights.type.shape[1];
    layer.filters = weights.type.shape[0] / convolution.groups;
}

void describeMatMul(const Operand& weights, Layer& layer)
{
    layer.channels = weights.type.shape[0];
    layer.filters = weights.type.shape[1];
    layer.weightAddressing = {weights.addressing.offset,
                              {weights.addressing.strides[1], weights.addressing.strides[0], 0, 0}};
}

void defineAxis(KernelWriter& writer, const Layer::Axis& axis, const std::string& suffix, const std::string& coordinate)
{
    const WindowAxis& window = axis.window;
    writer.constant("TAPS_" + suffix, window.size);
    writer.constant("STEP_" + suffix, window.stride);
    writer.constant("DILATION_" + suffix, window.dilation);
    writer.constant("PAD_" + suffix, window.padBefore);
    const bool isPadded = window.padBefore + window.padAfter > 0;
    writer.constant("IS_PADDED_" + suffix, static_cast<int>(isPadded));
    writer.size("INPUT_LENGTH_" + suffix, axis.length);
    writer.size("INPUT_STRIDE_" + suffix, axis.stride);
    if (isPadded)
        writer.coordinate(coordinate, axis.outputAxis);
    else
        writer.define(coordinate + "(row, column)", "0");
}

template <typename Element>
HostTensor pack(const Layer& layer, const Packing& packing, int64_t elements)
{
    const std::vector<float> weights = layer.weights.toFloats();
    const Strides& strides = layer.weightAddressing.strides;
    const int64_t panelElements = packing.depth(layer) * packing.panelFilters;
    const int64_t paddedChannels = packing.paddedChannels(layer);
    std::vector<Element> packed(elements);
    for (int64_t filter = 0; filter < layer.groups * layer.filters; ++filter)
    {
        const int64_t inGroup = filter % layer.filters;
        const int64_t inPanel = packing.placeInPanel(inGroup % packing.panelFilters);
        Element* panel =
            &packed[(filter / layer.filters * packing.panelsPerGroup(layer) + inGroup / packing.panelFilters) *
                    panelElements];
        for (int64_t tap = 0; tap < layer.taps(); ++tap)
        {
            const int64_t width = layer.across.window.size;
            const float* source =
                &weights[layer.weightAddressing.offset + filter / layer.filters * layer.weightGroupStride +
                         inGroup * strides[0] + tap / width * strides[2] + tap % width * strides[3]];
            // A tap's channels start a run, or else runs have one element.
            Element* run = panel + tap * paddedChannels * packing.panelFilters + inPanel * packing.depthRun;
            for (int64_t first = 0; first < layer.channels; first += packing.depthRun)
                for (int64_t channel = first; channel < std::min(first + packing.depthRun, layer.channels); ++channel)
                    run[first * packing.panelFilters + channel - first] = Element(source[channel * strides[1]]);
        }
    }
    return vectorOf(packing.dtype, std::move(packed));
}

uint64_t keyOf(const Layer& layer, const Packing& packing)
{
    const Strides& strides = layer.weightAddressing.strides;
    const std::array<int64_t, 17> recipe{layer.groups,
                                         layer.weightGroupStride,
                                         layer.filters,
                                         layer.channels,
                                         layer.down.window.size,
                                         layer.across.window.size,
                                         layer.weightAddressing.offset,
                                         strides[0],
                                         strides[1],
                                         strides[2],
                                         strides[3],
                                         static_cast<int64_t>(layer.weights.type.dtype),
                                         packing.panelFilters,
                                         packing.channelMultiple,
                                         packing.depthMultiple,
                                         static_cast<int64_t>(packing.dtype),
                                         packing.depthRun};
    return XXH3_64bits_withSeed(recipe.data(), sizeof recipe, tableOf(layer.weights).key);
}

} // namespace

int64_t Packing::placeInPanel(int64_t filter) const
{
    if (depthRun == 1)
        return filter;
    // Of each eight columns of a tensor core's product, a lane gets two. Those make up its own quarter of the panel.
    const int64_t quarter = panelFilters / 4;
    return filter % quarter / 2 * 8 + filter / quarter * 2 + filter % 2;
}

std::optional<Layer> layerOf(const Job& job)
{
    const std::optional<int> channelAxis = channelAxisOfLayer(job.step, job.storages);
    if (!channelAxis)
        return std::nullopt;
    const Operand& weights = job.step.inputs[1];
    Layer layer;
    layer.input = job.step.inputs[0];
    layer.channelAxis = *channelAxis;
    layer.weights = job.storageOf(weights).constant;
    if (const auto* convolution = job.as<Convolution>())
        describeConvolution(*convolution, weights, layer);
    else
        describeMatMul(weights, layer);
    layer.weightGroupStride = layer.filters * layer.weightAddressing.strides[0];
    if (job.step.depthParts > 1)
    {
        layer.groups = job.step.depthParts;
        layer.channels /= layer.groups;
        layer.weightGroupStride = layer.channels * layer.weightAddressing.strides[1];
    }
    layer.pixels = job.step.output.type.elements() / (layer.groups * layer.filters);
    return layer;
}

std::pair<Strides, Strides> factorStrides(const Job& job)
{
    const std::vector<Operand>& factors = job.step.inputs;
    Shape leftShape = job.outputShape();
    Shape rightShape = job.outputShape();
    leftShape.back() = *(rightShape.end() - 2) = factors[0].type.shape.back();
    return {broadcastStrides(factors[0], leftShape), broadcastStrides(factors[1], rightShape)};
}

KernelWriter startLayerKernel(const Job& job, const Layer& layer, int lanes)
{
    const bool groupsAreAligned =
        layer.groups == 1 || layer.isDepthwise() || (layer.filters % lanes == 0 && layer.channels % lanes == 0);
    KernelWriter writer(
        job, {orderWithInnermost(job.step.output.type.rank(), layer.channelAxis), lanes, true, groupsAreAligned});

    // input_at() gives where a pixel's window would start if there were no padding.
    Strides strides = layer.input.addressing.strides;
    if (isContiguous(layer.input, layer.channelAxis))
        strides[layer.channelAxis] = 1;
    for (const Layer::Axis* axis : {&layer.down, &layer.across})
        if (axis->outputAxis >= 0)
            strides[axis->outputAxis] = axis->stride * axis->window.stride;
    writer.operand("input", layer.input, strides);
    defineAxis(writer, layer.down, "Y", "output_y");
    defineAxis(writer, layer.across, "X", "output_x");
    writer.constant("GROUPS", layer.groups);
    writer.constant("GROUP_CHANNELS", layer.channels);
    writer.constant("GROUP_FILTERS", layer.filters);
    return writer;
}

void addPackedWeights(KernelWriter& writer, const Layer& layer, const Packing& packing)
{
    const int64_t elements = layer.groups * packing.panelsPerGroup(layer) * packing.depth(layer) * packing.panelFilters;
    if (elements > INT32_MAX)
        fail(ErrorCode::Unsupported, "a layer's weights are over the limit of {} elements", INT32_MAX);
    const auto make = [=] {
        return (packing.dtype == DType::F16 ? pack<Half> : pack<float>)(layer, packing, elements);
    };
    writer.table("weights", packing.dtype, {keyOf(layer, packing), elements * byteSize(packing.dtype), make});
    writer.constant("PANEL_FILTERS", packing.panelFilters);
    writer.constant("PANELS_PER_GROUP", packing.panelsPerGroup(layer));
    writer.constant("PANEL_DEPTH", packing.depth(layer));
    writer.constant("PADDED_CHANNELS", packing.paddedChannels(layer));
}

} // namespace xmclrt::kernels
