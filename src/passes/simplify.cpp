#include "passes/simplify.hpp"

#include "ir/addressing.hpp"
#include "ir/tensor_of.hpp"
#include "passes/fuse.hpp"
#include "passes/rewriter.hpp"

#include <algorithm>
#include <functional>

namespace xmclrt::passes {
namespace {

using namespace ir;
using Replacement = std::optional<Value>;

/// An FP32 addition or multiplication by a constant that does not enlarge the other operand.
struct ConstantStep
{
    Value variable;
    Value constant;
};

std::optional<ConstantStep> matchConstantStep(const Rewriter& graph, const Node& node, Op op)
{
    if (!isOp(node, op) || node.type.dtype != DType::F32)
        return std::nullopt;
    const bool constantIsFirst = graph[node.inputs[0]].is<Constant>();
    const ConstantStep step{node.inputs[constantIsFirst ? 1 : 0], node.inputs[constantIsFirst ? 0 : 1]};
    if (!graph[step.constant].is<Constant>() || graph[step.variable].type != node.type ||
        !graph.hasOneUse(step.variable))
        return std::nullopt;
    return step;
}

bool isPerChannel(const Node& constant, const TensorType& activation)
{
    Shape perChannel(activation.rank(), 1);
    perChannel[1] = activation.shape[1];
    return broadcastShapes(constant.type.shape, perChannel) == perChannel;
}

bool hasConstantWeights(const Rewriter& graph, const Node& node)
{
    return node.is<Convolution>() && graph[node.inputs[1]].is<Constant>();
}

/// A step that adds a number for each channel to a convolution that nothing else reads.
std::optional<ConstantStep> matchBias(const Rewriter& graph, const Node& node)
{
    const std::optional<ConstantStep> bias = matchConstantStep(graph, node, Op::Add);
    if (bias && hasConstantWeights(graph, graph[bias->variable]) && isPerChannel(graph[bias->constant], node.type))
        return bias;
    return std::nullopt;
}

Value scaleFilters(Rewriter& graph, Node convolution, Value scale)
{
    Builder& builder = graph.builder();
    if (graph[convolution.inputs[1]].as<Constant>()->pending)
    {
        Shape perFilter(convolution.type.rank(), 1);
        perFilter[0] = graph[scale].type.elements();
        convolution.inputs[1] =
            builder.elementwise(Op::Mul, {convolution.inputs[1], builder.reshape(scale, perFilter)});
        return graph.add(convolution);
    }
    // Folding would take floats through doubles, which is slow for so many.
    const HostTensor weights = builder.valueOf(convolution.inputs[1]);
    const std::vector<float> scales = builder.valueOf(scale).toFloats();
    std::vector<float> values = weights.toFloats();
    const std::size_t run = values.size() / scales.size();
    for (std::size_t i = 0; i < values.size(); ++i)
        values[i] *= scales[i / run];
    convolution.inputs[1] = builder.constant(tensorOf({DType::F32, weights.type.shape}, std::move(values)));
    return graph.add(convolution);
}

/// (convolution + bias) * scale becomes a convolution with scaled weights plus a scaled bias.
Replacement foldScaleIntoWeights(Rewriter& graph, const Node& node)
{
    const std::optional<ConstantStep> scale = matchConstantStep(graph, node, Op::Mul);
    if (!scale)
        return std::nullopt;
    const std::optional<ConstantStep> bias = matchBias(graph, graph[scale->variable]);
    const Node& convolution = graph[bias ? bias->variable : scale->variable];
    if (!hasConstantWeights(graph, convolution) || !isPerChannel(graph[scale->constant], node.type))
        return std::nullopt;

    const Value scaled = scaleFilters(graph, convolution, scale->constant);
    if (!bias)
        return scaled;
    Builder& builder = graph.builder();
    return builder.elementwise(Op::Add, {scaled, builder.elementwise(Op::Mul, {bias->constant, scale->constant})});
}

/// (convolution + bias) + shift becomes convolution + (bias + shift).
Replacement mergeBiases(Rewriter& graph, const Node& node)
{
    const std::optional<ConstantStep> shift = matchConstantStep(graph, node, Op::Add);
    const std::optional<ConstantStep> bias = shift ? matchBias(graph, graph[shift->variable]) : std::nullopt;
    if (!shift || !bias || !isPerChannel(graph[shift->constant], node.type))
        return std::nullopt;
    Builder& builder = graph.builder();
    return builder.elementwise(Op::Add,
                               {bias->variable, builder.elementwise(Op::Add, {bias->constant, shift->constant})});
}

bool isPadded(const Window& window)
{
    return std::any_of(window.begin(), window.end(), std::mem_fn(&WindowAxis::isPadded));
}

/// Zeros around an image become the padding of the convolution or the average that reads it.
Replacement foldPadIntoWindow(Rewriter& graph, const Node& node)
{
    const Pad* pad = node.is<Convolution>() || node.is<Pool>() ? graph[node.inputs[0]].as<Pad>() : nullptr;
    if (pad == nullptr || pad->mode != Pad::Mode::Constant || pad->fill != 0 ||
        pad->before[0] + pad->after[0] + pad->before[1] + pad->after[1] > 0)
        return std::nullopt;

    Node folded = node;
    auto* pool = std::get_if<Pool>(&folded.primitive);
    if (pool != nullptr)
    {
        if (pool->kind == Pool::Kind::Max || pool->ceilMode ||
            (pool->kind == Pool::Kind::Average && isPadded(pool->window)))
            return std::nullopt;
        pool->kind = Pool::Kind::AverageWithPadding;
    }
    Window& window = pool != nullptr ? pool->window : std::get<Convolution>(folded.primitive).window;
    for (std::size_t axis = 0; axis < window.size(); ++axis)
    {
        window[axis].padBefore += pad->before[axis + 2];
        window[axis].padAfter += pad->after[axis + 2];
    }
    folded.inputs[0] = graph[node.inputs[0]].inputs[0];
    return graph.add(folded);
}

/// A pool whose window is the whole image is a reduction, which can be spread over more work-items.
Replacement poolOfAllBecomesReduce(Rewriter& graph, const Node& node)
{
    const Pool* pool = node.as<Pool>();
    if (pool == nullptr || isPadded(pool->window))
        return std::nullopt;
    Reduce reduce{pool->kind == Pool::Kind::Max ? Reduce::Kind::Max : Reduce::Kind::Mean, {}};
    for (std::size_t axis = 0; axis < pool->window.size(); ++axis)
    {
        if (pool->window[axis].dilation != 1 || pool->window[axis].size != graph[node.inputs[0]].type.shape[axis + 2])
            return std::nullopt;
        reduce.axes.push_back(static_cast<int>(axis) + 2);
    }
    return graph.builder().reduce(node.inputs[0], std::move(reduce));
}

/// The maximum of a large window is that of its lines' maxima, which neighbouring windows share.
Replacement separateMaximum(Rewriter& graph, const Node& node)
{
    constexpr int64_t leastSize = 5;
    const Pool* pool = node.as<Pool>();
    const auto overlaps = [](const WindowAxis& axis) { return axis.size >= leastSize && axis.stride == 1; };
    if (pool == nullptr || pool->kind != Pool::Kind::Max || pool->window.size() != 2 ||
        !std::all_of(pool->window.begin(), pool->window.end(), overlaps))
        return std::nullopt;
    const Value lines = graph.builder().pool(node.inputs[0], {pool->kind, {{}, pool->window[1]}});
    return graph.builder().pool(lines, {pool->kind, {pool->window[0], {}}});
}

/// Slices that each take one pixel of every block of an image, stacked on the channel axis.
struct SpaceToDepth
{
    Value image;
    int64_t block;
};

std::optional<SpaceToDepth> matchSpaceToDepth(const Rewriter& graph, const Node& stack)
{
    if (!stack.is<Concat>() || stack.as<Concat>()->axis != 1 || stack.type.rank() != 4 ||
        !graph[stack.inputs[0]].is<View>())
        return std::nullopt;
    const Node& first = graph[stack.inputs[0]];
    const SpaceToDepth match{first.inputs[0], first.as<View>()->axes[3].step};
    const Shape& shape = first.type.shape;
    if (match.block * match.block != static_cast<int64_t>(stack.inputs.size()) ||
        graph[match.image].type.shape != Shape{shape[0], shape[1], shape[2] * match.block, shape[3] * match.block})
        return std::nullopt;

    for (const Value part : stack.inputs)
    {
        const View* view = graph[part].as<View>();
        if (view == nullptr || graph[part].inputs[0] != match.image || graph[part].type != first.type)
            return std::nullopt;
        for (int axis = 0; axis < 4; ++axis)
            if (view->axes[axis].source != axis || view->axes[axis].step != (axis < 2 ? 1 : match.block))
                return std::nullopt;
    }
    return match;
}

/// A convolution of a space-to-depth rearrangement is a larger, strided convolution of the image itself.
Replacement foldSpaceToDepthIntoWeights(Rewriter& graph, const Node& node)
{
    if (!hasConstantWeights(graph, node) || node.as<Convolution>()->groups != 1)
        return std::nullopt;
    const Node& stack = graph[node.inputs[0]];
    const std::optional<SpaceToDepth> match = matchSpaceToDepth(graph, stack);
    if (!match)
        return std::nullopt;
    const int64_t block = match->block;
    Convolution wide = *node.as<Convolution>();
    for (WindowAxis& axis : wide.window)
    {
        if (axis.dilation != 1)
            return std::nullopt;
        axis = {axis.size * block, axis.stride * block, 1, axis.padBefore * block, axis.padAfter * block};
    }

    Builder& builder = graph.builder();
    const int64_t channels = graph[match->image].type.shape[1];
    const Shape shape{node.type.shape[1], channels, wide.window[0].size, wide.window[1].size};
    const Strides strides = denseStrides(shape);
    std::vector<float> weights(elementCount(shape));
    int64_t firstChannel = 0;
    for (const Value part : stack.inputs)
    {
        const std::vector<int64_t>& phase = graph[part].as<View>()->origin;
        const HostTensor filters = builder.valueOf(builder.slice(node.inputs[1], 1, firstChannel, channels));
        const std::vector<float> values = filters.toFloats();
        auto next = values.begin();
        forEachOffset(filters.type.shape,
                      {phase[2] * strides[2] + phase[3], {strides[0], strides[1], strides[2] * block, block}},
                      [&](int64_t offset) { weights[offset] += *next++; });
        firstChannel += channels;
    }
    const Value wideWeights =
        builder.cast(builder.constant(tensorOf({DType::F32, shape}, std::move(weights))), node.type.dtype);
    return builder.convolution(match->image, wideWeights, wide);
}

/// The fast kernels are 2-D. A volume suits them as a batch of planes, with the taps in depth as further channels.
Replacement volumeBecomesPlanes(Rewriter& graph, const Node& node)
{
    if (!hasConstantWeights(graph, node) || node.type.rank() != 5)
        return std::nullopt;
    Convolution planar = *node.as<Convolution>();
    const WindowAxis deep = planar.window.front();
    planar.window.erase(planar.window.begin());
    const Shape& from = graph[node.inputs[0]].type.shape;
    const Shape& to = node.type.shape;
    const int64_t channels = from[1] / planar.groups;
    const Shape taps{to[0], to[2], planar.groups, deep.size, channels, from[3], from[4]};
    const bool isDepthwise = channels == 1 && to[1] == planar.groups;
    constexpr int64_t maxUnfoldedElements = 1 << 28;
    if (isDepthwise || elementCount(taps) > maxUnfoldedElements)
        return std::nullopt;

    Builder& builder = graph.builder();
    const Value padded = builder.pad(node.inputs[0], {{0, 0, deep.padBefore, 0, 0}, {0, 0, deep.padAfter, 0, 0}});
    const View overlapping{{{0, 1}, {2, deep.stride}, {1, channels}, {2, deep.dilation}, {1, 1}, {3, 1}, {4, 1}},
                           Shape(5)};
    const Value planes = builder.reshape(builder.view(padded, overlapping, taps),
                                         {to[0] * to[2], from[1] * deep.size, from[3], from[4]});
    const Value weights = builder.reshape(builder.transpose(node.inputs[1], {0, 2, 1, 3, 4}),
                                          {to[1], deep.size * channels, planar.window[0].size, planar.window[1].size});
    const Value results = builder.convolution(planes, weights, planar);
    return builder.transpose(builder.reshape(results, {to[0], to[2], to[1], to[3], to[4]}), {0, 2, 1, 3, 4});
}

/// Where along an axis a view starts, if it is a plain slice of its source along that axis alone.
std::optional<int64_t> startOfSlice(const Rewriter& graph, const Node& node, int axis)
{
    const View* view = node.as<View>();
    if (view == nullptr || graph[node.inputs[0]].type.rank() != node.type.rank())
        return std::nullopt;
    for (int other = 0; other < node.type.rank(); ++other)
        if (view->axes[other].source != other || view->axes[other].step != 1 ||
            (other != axis && node.type.shape[other] != graph[node.inputs[0]].type.shape[other]))
            return std::nullopt;
    return view->origin[axis];
}

/// Neighbouring slices of one tensor join again, so that its launch can write it straight into the concatenation.
Replacement rejoinSlices(Rewriter& graph, const Node& node)
{
    if (!node.is<Concat>())
        return std::nullopt;
    const int axis = node.as<Concat>()->axis;
    std::vector<Value> parts{node.inputs[0]};
    for (auto next = node.inputs.begin() + 1; next != node.inputs.end(); ++next)
    {
        const Node& first = graph[parts.back()];
        const Node& second = graph[*next];
        const std::optional<int64_t> start = startOfSlice(graph, first, axis);
        if (start && startOfSlice(graph, second, axis) == *start + first.type.shape[axis] &&
            first.inputs == second.inputs)
            parts.back() =
                graph.builder().slice(first.inputs[0], axis, *start, first.type.shape[axis] + second.type.shape[axis]);
        else
            parts.push_back(*next);
    }
    return parts.size() < node.inputs.size() ? Replacement(graph.builder().concat(parts, axis)) : std::nullopt;
}

/// A function of one tensor moves ahead of a transpose or reshape, where it can join the launch that made the tensor.
Replacement hoistAboveView(Rewriter& graph, const Node& node)
{
    if (!node.is<Elementwise>())
        return std::nullopt;
    const auto isScalar = [&](Value value) { return graph[value].type.rank() == 0; };
    const Node& moved = graph[node.inputs[0]];
    if (!(moved.is<View>() || moved.is<Reshape>()) ||
        !std::all_of(node.inputs.begin() + 1, node.inputs.end(), isScalar))
        return std::nullopt;
    const Value source = moved.inputs[0];
    const TensorType& sourceType = graph[source].type;
    if (!graph.hasOneUse(node.inputs[0]) || !graph.hasOneUse(source) || sourceType.elements() != moved.type.elements())
        return std::nullopt;

    Value origin = source;
    while (graph[origin].is<View>() || graph[origin].is<Reshape>())
        origin = graph[origin].inputs[0];
    if (!needsLaunch(graph[origin]))
        return std::nullopt;

    Node hoisted = node;
    hoisted.inputs[0] = source;
    hoisted.type.shape = sourceType.shape;
    return graph.builder().add(moved.primitive, {graph.add(hoisted)}, node.type);
}

/// A cast to an integer saturates, so a clamp to the whole range of a byte before it does nothing.
Replacement dropClampBeforeCast(Rewriter& graph, const Node& node)
{
    const bool isSigned = node.type.dtype == DType::I8;
    if (!isOp(node, Op::Cast) || !(isSigned || node.type.dtype == DType::U8))
        return std::nullopt;
    Value value = node.inputs[0];
    if (!isFloat(graph[value].type.dtype) || peelNumber(graph, value, Op::Min) != (isSigned ? INT8_MAX : UINT8_MAX) ||
        peelNumber(graph, value, Op::Max) != (isSigned ? INT8_MIN : 0))
        return std::nullopt;
    return graph.builder().cast(value, node.type.dtype);
}

} // namespace

Graph simplify(const Graph& graph)
{
    return Rewriter::rewrite(graph, {foldScaleIntoWeights, mergeBiases, foldPadIntoWindow, poolOfAllBecomesReduce,
                                     separateMaximum, foldSpaceToDepthIntoWeights, volumeBecomesPlanes, rejoinSlices,
                                     hoistAboveView, dropClampBeforeCast});
}

} // namespace xmclrt::passes
