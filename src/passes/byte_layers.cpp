#include "passes/byte_layers.hpp"

#include "ir/dequantization.hpp"
#include "ir/tensor_of.hpp"
#include "passes/fuse.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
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
    HostTensor levels;
    std::vector<double> steps;
    std::vector<int64_t> sums;
};

/// Empty if the operand varies within a filter.
std::optional<std::vector<double>> numbersByFilter(const Dequantization::Step& step, const Shape& shape, int filterAxis)
{
    for (int axis = 0; axis < static_cast<int>(shape.size()); ++axis)
        if (axis != filterAxis && shape[axis] > 1 && step.addressing.strides[axis] != 0)
            return std::nullopt;
    const std::vector<double> all = step.operand.toReals();
    std::vector<double> numbers;
    forEachOffset({shape[filterAxis]}, {step.addressing.offset, {step.addressing.strides[filterAxis]}},
                  [&](int64_t offset) { numbers.push_back(all[offset]); });
    return numbers;
}

/// Calls visit(filter, first, end) for each run of a row-major tensor that belongs to one filter.
template <typename Visit>
void forEachRun(const TensorType& type, int filterAxis, Visit visit)
{
    const int64_t run = denseStrides(type.shape)[filterAxis];
    for (int64_t first = 0, end = type.elements(); first < end;)
        for (int64_t filter = 0; filter < type.shape[filterAxis]; ++filter, first += run)
            visit(filter, first, first + run);
}

/// Empty unless all differences are signed bytes.
std::optional<HostTensor> centred(const HostTensor& levels, const std::vector<double>& zeroPoints, int filterAxis)
{
    const auto isLevel = [](double number) {
        return number == std::clamp<double>(std::round(number), INT8_MIN, UINT8_MAX);
    };
    if (!std::all_of(zeroPoints.begin(), zeroPoints.end(), isLevel))
        return std::nullopt;
    const auto* bytes = reinterpret_cast<const uint8_t*>(levels.data.get());
    // Flipping the top bit adds 128 to a signed byte.
    const int flipped = levels.type.dtype == DType::I8 ? -INT8_MIN : 0;
    std::vector<int8_t> differences(levels.type.elements());
    bool allFit = true;
    forEachRun(levels.type, filterAxis, [&](int64_t filter, int64_t first, int64_t end) {
        for (const int zero = static_cast<int>(zeroPoints[filter]) + flipped; first < end; ++first)
        {
            const int difference = (bytes[first] ^ flipped) - zero;
            differences[first] = static_cast<int8_t>(difference);
            allFit &= difference >= INT8_MIN && difference <= INT8_MAX;
        }
    });
    return allFit ? std::optional(tensorOf({DType::I8, levels.type.shape}, std::move(differences))) : std::nullopt;
}

std::optional<Grid> findGrid(const Constant& weights, int filterAxis)
{
    const TensorType& type = weights.stored.type;
    const int64_t filters = type.shape[filterAxis];
    std::vector<double> zeroPoints(filters);
    Grid grid{weights.stored, std::vector<double>(filters, 1), std::vector<int64_t>(filters)};
    bool isCentred = type.dtype == DType::I8;
    for (const Dequantization::Step& step : weights.pending->steps)
    {
        const std::optional<std::vector<double>> numbers = numbersByFilter(step, type.shape, filterAxis);
        if (!numbers || (step.op == Op::Sub && &step != weights.pending->steps.data()))
            return std::nullopt;
        if (step.op == Op::Sub)
            std::tie(zeroPoints, isCentred) = std::pair(*numbers, false);
        else
            std::transform(numbers->begin(), numbers->end(), grid.steps.begin(), grid.steps.begin(), std::multiplies());
    }
    const std::optional<HostTensor> levels =
        isCentred ? weights.stored : centred(weights.stored, zeroPoints, filterAxis);
    if (!levels)
        return std::nullopt;
    grid.levels = *levels;
    const auto* bytes = reinterpret_cast<const int8_t*>(levels->data.get());
    forEachRun(type, filterAxis, [&](int64_t filter, int64_t first, int64_t end) {
        grid.sums[filter] += std::accumulate(bytes + first, bytes + end, 0);
    });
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
    const Constant& weights = *graph[node.inputs[1]].as<Constant>();
    const TensorType& type = weights.stored.type;
    const int filterAxis = isDense ? 1 : 0;
    const int64_t filters = type.shape[filterAxis];
    const std::optional<Dequantized> input = matchDequantized(graph, node.inputs[0]);
    if (!input || !weights.pending || type.shape[1 - filterAxis] < fewestChannels ||
        type.elements() > deepestSum * filters)
        return std::nullopt;
    std::optional<Grid> grid = findGrid(weights, filterAxis);
    if (!grid)
        return std::nullopt;

    Builder& builder = graph.builder();
    Primitive layer = node.primitive;
    Value levels = unsignedLevels(graph, *input);
    if (auto* convolution = std::get_if<Convolution>(&layer))
        levels = withPadding(builder, levels, input->zeroPoint, convolution->window);
    const Value bytes = builder.constant(grid->levels);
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
