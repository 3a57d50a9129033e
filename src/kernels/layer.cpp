#include "kernels/layer.hpp"

#include "ir/fail.hpp"
#include "ir/half.hpp"
#include "ir/tensor_of.hpp"

#include <xxhash.h>

#include <array>
#include <cstring>
#include <utility>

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
    writer.constant("IS_PADDED_" + suffix, static_cast<int>(window.isPadded()));
    writer.size("INPUT_LENGTH_" + suffix, axis.length);
    writer.size("INPUT_STRIDE_" + suffix, axis.stride);
    if (window.isPadded())
        writer.coordinate(coordinate, axis.outputAxis);
    else
        writer.define(coordinate + "(row, column)", "0");
}

template <typename Element>
void pack(const Layer& layer, const Packing& packing, std::byte* destination)
{
    using Source = std::conditional_t<std::is_same_v<Element, int8_t>, int8_t, float>;
    const HostTensor weights =
        layer.weights.type.dtype != DType::F16 ? layer.weights : vectorOf(DType::F32, layer.weights.toFloats());
    const Strides& strides = layer.weightAddressing.strides;
    // Where each of a filter's weights comes from, and where in its panel it goes.
    std::vector<std::pair<int64_t, int64_t>> moves;
    for (int64_t channel = 0; channel < layer.channels; ++channel)
        for (int64_t tap = 0, width = layer.across.window.size; tap < layer.taps(); ++tap)
        {
            const int64_t depth =
                packing.putsTapsLast ? channel * layer.taps() + tap : tap * packing.paddedChannels(layer) + channel;
            const int64_t inRun = depth % packing.depthRun;
            moves.emplace_back(channel * strides[1] + tap / width * strides[2] + tap % width * strides[3],
                               (depth - inRun) * packing.panelFilters + inRun);
        }

    // A few moves are made for all filters of a panel before the next, so that both sides stay in the cache.
    constexpr std::size_t movesAtOnce = 64;
    const int64_t panels = packing.panelsPerGroup(layer);
    for (int64_t panel = 0; panel < layer.groups * panels; ++panel)
    {
        const int64_t firstFilter = panel % panels * packing.panelFilters;
        for (std::size_t first = 0; first < moves.size(); first += movesAtOnce)
            for (int64_t filter = 0; filter < std::min(packing.panelFilters, layer.filters - firstFilter); ++filter)
            {
                const int64_t source = layer.weightAddressing.offset + panel / panels * layer.weightGroupStride +
                                       (firstFilter + filter) * strides[0];
                const std::byte* from = weights.data.get() + source * sizeof(Source);
                Element* to = reinterpret_cast<Element*>(destination) +
                              panel * packing.depth(layer) * packing.panelFilters +
                              packing.placeInPanel(filter) * packing.depthRun;
                for (std::size_t move = first; move < std::min(first + movesAtOnce, moves.size()); ++move)
                {
                    Source weight = 0;
                    std::memcpy(&weight, from + moves[move].first * sizeof weight, sizeof weight);
                    to[moves[move].second] = Element(weight);
                }
            }
    }
}

uint64_t keyOf(const Layer& layer, const Packing& packing)
{
    const Strides& strides = layer.weightAddressing.strides;
    const std::array<int64_t, 19> recipe{layer.groups,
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
                                         packing.depthRun,
                                         static_cast<int64_t>(packing.keepsFilterOrder),
                                         static_cast<int64_t>(packing.putsTapsLast)};
    return XXH3_64bits_withSeed(recipe.data(), sizeof recipe, tableOf(layer.weights).key);
}

} // namespace

int64_t Packing::placeInPanel(int64_t filter) const
{
    if (depthRun == 1 || keepsFilterOrder)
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

KernelWriter startProductKernel(const Job& job, const Matrix& matrix)
{
    auto [leftStrides, rightStrides] = factorStrides(job);
    KernelWriter writer(job, matrix);
    writer.size("MATRIX_ROWS", *(job.outputShape().end() - 2));
    writer.size("DEPTH", job.step.inputs[0].type.shape.back());
    writer.size("LEFT_DEPTH_STRIDE", std::exchange(leftStrides.back(), 0));
    writer.size("RIGHT_DEPTH_STRIDE", std::exchange(rightStrides[rightStrides.size() - 2], 0));
    writer.operand("left", job.step.inputs[0], leftStrides);
    writer.operand("right", job.step.inputs[1], rightStrides);
    return writer;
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

void addZeros(KernelWriter& writer, DType dtype, int64_t count)
{
    const TensorType type{dtype, {count}};
    writer.table("zeros", dtype, tableOf(HostTensor::fromBytes(type, std::vector<std::byte>(type.bytes()))));
}

void addPackedWeights(KernelWriter& writer, const Layer& layer, const Packing& packing)
{
    const int64_t elements = layer.groups * packing.panelsPerGroup(layer) * packing.depth(layer) * packing.panelFilters;
    if (elements > INT32_MAX)
        fail(ErrorCode::Unsupported, "a layer's weights are over the limit of {} elements", INT32_MAX);
    const auto fill = [=](std::byte* destination) {
        (packing.dtype == DType::I8    ? pack<int8_t>
         : packing.dtype == DType::F16 ? pack<Half>
                                       : pack<float>)(layer, packing, destination);
    };
    writer.table("weights", packing.dtype, {keyOf(layer, packing), elements * byteSize(packing.dtype), fill});
    writer.constant("PANEL_FILTERS", packing.panelFilters);
    writer.constant("PANELS_PER_GROUP", packing.panelsPerGroup(layer));
    writer.constant("PANEL_DEPTH", packing.depth(layer));
    writer.constant("PADDED_CHANNELS", packing.paddedChannels(layer));
}

} // namespace xmclrt::kernels
