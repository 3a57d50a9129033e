#include "passes/byte_layers.hpp"

#include "ir/addressing.hpp"
#include "ir/tensor_of.hpp"
#include "passes/fuse.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace xmclrt::passes {
namespace {

using namespace ir;

/// With fewer channels, the instruction's four products are mostly wasted; with a deeper sum, int32 could overflow.
constexpr int64_t fewestChannels = 8;
constexpr int64_t deepestSum = 1 << 15;

/// (levels - zeroPoint) * scale, seen through some views.
struct Dequantized
{
    Value levels = 0;
    double zeroPoint = 0;
    double scale = 1;
    /// The outermost comes first.
    std::vector<Value> views;
};

std::optional<Dequantized> matchDequantized(const Rewriter& graph, Value value)
{
    Dequantized match;
    for (; graph[value].is<View>() || graph[value].is<Reshape>(); value = graph[value].inputs[0])
        match.views.push_back(value);
    match.scale = peelNumber(graph, value, Op::Mul).value_or(1);
    match.zeroPoint = peelNumber(graph, value, Op::Sub).value_or(0);
    if (!isOp(graph[value], Op::Cast))
        return std::nullopt;
    match.levels = graph[value].inputs[0];
    const DType dtype = graph[match.levels].type.dtype;
    // The instruction takes unsigned levels.
    match.zeroPoint -= dtype == DType::I8 ? INT8_MIN : 0;
    const bool isLevel = match.zeroPoint == std::clamp<double>(std::round(match.zeroPoint), 0, UINT8_MAX);
    return (dtype == DType::U8 || dtype == DType::I8) && isLevel ? std::optional(match) : std::nullopt;
}

/// Weights as whole numbers of one step for each filter.
struct Grid
{
    std::vector<int8_t> levels;
    std::vector<double> steps;
    std::vector<int64_t> sums;
};

/// Formats differ in how they dequantise weights, and folding has long since done so. Their values tell the step.
std::optional<Grid> findGrid(const HostTensor& tensor, int filterAxis)
{
    // Twice what rounding each weight to a float can have done.
    constexpr float tolerance = 128 * 0x1p-21F;
    const std::vector<float> weights = tensor.toFloats();
    const int64_t filters = tensor.type.shape[filterAxis];
    const int64_t depth = tensor.type.elements() / filters;
    const int64_t stride = filterAxis == 0 ? 1 : filters;
    Grid grid{std::vector<int8_t>(weights.size()), std::vector<double>(filters), std::vector<int64_t>(filters)};
    for (int64_t filter = 0; filter < filters; ++filter)
    {
        const int64_t first = filterAxis == 0 ? filter * depth : filter;
        const int64_t end = first + depth * stride;
        float largest = std::numeric_limits<float>::min() * 256;
        for (int64_t at = first; at < end; at += stride)
            largest = std::max(largest, std::abs(weights[at]));
        const auto fits = [&](double step) {
            grid.sums[filter] = 0;
            grid.steps[filter] = step;
            for (int64_t at = first; at < end; at += stride)
            {
                const double level = std::rint(weights[at] / step);
                if (!(std::abs(weights[at] / step - level) <= tolerance && level >= INT8_MIN && level <= INT8_MAX))
                    return false;
                grid.levels[at] = static_cast<int8_t>(level);
                grid.sums[filter] += static_cast<int64_t>(level);
            }
            return true;
        };
        // Whole weights keep a step of one, so that their sums stay exact.
        bool isFound = largest >= 1 && fits(1);
        for (int count = -INT8_MIN; count > 0 && !isFound; --count)
            isFound = fits(static_cast<double>(largest) / count);
        if (!isFound)
            return std::nullopt;
    }
    return grid;
}

Value unsignedLevels(Rewriter& graph, const Dequantized& input)
{
    Builder& builder = graph.builder();
    Value levels = input.levels;
    if (graph[levels].type.dtype == DType::I8)
        levels = builder.withScalar(Op::BitXor, builder.bitcast(levels, DType::U8), -INT8_MIN);
    for (auto view = input.views.rbegin(); view != input.views.rend(); ++view)
        levels = builder.add(graph[*view].primitive, {levels}, {DType::U8, graph[*view].type.shape});
    return levels;
}

/// Takes the padding out of the window, since it must read as the zero point.
Value withPadding(Builder& builder, Value levels, double zeroPoint, Window& window)
{
    Pad pad{{0, 0}, {0, 0}, Pad::Mode::Constant, zeroPoint};
    for (WindowAxis& axis : window)
    {
        pad.before.push_back(std::exchange(axis.padBefore, 0));
        pad.after.push_back(std::exchange(axis.padAfter, 0));
    }
    return builder.pad(levels, std::move(pad));
}

} // namespace

std::optional<Value> multiplyBytes(Rewriter& graph, const Node& node)
{
    const bool isDense = node.is<MatMul>() && graph[node.inputs[1]].type.rank() == 2;
    const bool isLayer = isDense || (node.is<Convolution>() && node.type.rank() <= 4);
    if (!isLayer || node.type.dtype != DType::F32 || !graph[node.inputs[1]].is<Constant>())
        return std::nullopt;
    const HostTensor& weights = graph[node.inputs[1]].as<Constant>()->tensor;
    const int filterAxis = isDense ? 1 : 0;
    const int64_t filters = weights.type.shape[filterAxis];
    const std::optional<Dequantized> input = matchDequantized(graph, node.inputs[0]);
    if (!input || weights.type.shape[1 - filterAxis] < fewestChannels || weights.type.elements() > deepestSum * filters)
        return std::nullopt;
    std::optional<Grid> grid = findGrid(weights, filterAxis);
    if (!grid)
        return std::nullopt;

    Builder& builder = graph.builder();
    Primitive layer = node.primitive;
    Value levels = unsignedLevels(graph, *input);
    if (auto* convolution = std::get_if<Convolution>(&layer))
        levels = withPadding(builder, levels, input->zeroPoint, convolution->window);
    const Value bytes = builder.constant(tensorOf({DType::I8, weights.type.shape}, std::move(grid->levels)));
    const Value sums = builder.add(std::move(layer), {levels, bytes}, {DType::I32, node.type.shape});

    Shape perFilter(isDense ? 1 : node.type.rank() - 1, 1);
    perFilter[0] = filters;
    for (int64_t filter = 0; filter < filters; ++filter)
    {
        grid->sums[filter] *= static_cast<int64_t>(input->zeroPoint);
        grid->steps[filter] *= input->scale;
    }
    const Value offsets = builder.constant(HostTensor::fromIntegers({DType::I32, perFilter}, grid->sums));
    const Value scales = builder.constant(HostTensor::fromReals({DType::F32, perFilter}, grid->steps));
    return builder.elementwise(Op::Mul,
                               {builder.cast(builder.elementwise(Op::Sub, {sums, offsets}), DType::F32), scales});
}

} // namespace xmclrt::passes
