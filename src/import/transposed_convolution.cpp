// Outputs whose positions are equal modulo the stride, a phase, use the same taps. So a convolution of stride 1 gives
// every phase as channels of its own, and those are then interleaved.
#include "import/transposed_convolution.hpp"

#include "import/operands.hpp"
#include "import/zeros.hpp"
#include "ir/addressing.hpp"

#include <algorithm>

namespace xmclrt::import {
namespace {

using Axes = std::vector<TransposedAxis>;

/// Replaces an axis of the window by two: the taps of a phase, in a convolution's order, and the phases.
Expr splitIntoPhases(const Expr& weights, int axis, const TransposedAxis& along)
{
    // With a single phase, the convolution can do the dilating.
    const int64_t spacing = along.stride == 1 ? 1 : along.dilation;
    const int64_t size = weights.shape()[axis];
    const int64_t span = (size - 1) * spacing + 1;
    const int64_t taps = ir::divideUp(span, along.stride);
    const auto shapeWith = [&](int64_t outer, int64_t inner) {
        Shape shape = weights.shape();
        shape[axis] = inner;
        shape.insert(shape.begin() + axis, outer);
        return shape;
    };

    const Expr spaced = extendWithZeros(weights.reshape(shapeWith(size, 1)), axis + 1, spacing);
    const Expr dilated = spaced.reshape(shapeWith(1, size * spacing)).slice(axis + 1, 0, span);
    const Expr whole = extendWithZeros(dilated, axis + 1, taps * along.stride);
    return whole.reshape(shapeWith(taps, along.stride)).slice(axis, taps - 1, taps, -1);
}

/// A convolution's weights, whose filters count through [groups, phases..., output channels of a group].
Expr phaseFilters(const Expr& weights, const Axes& axes, int64_t groups)
{
    constexpr int groupAxis = 0;
    constexpr int inputAxis = 1;
    constexpr int outputAxis = 2;
    Shape grouped = weights.shape();
    grouped[0] /= groups;
    grouped.insert(grouped.begin(), groups);

    Expr split = weights.reshape(grouped);
    std::vector<int> order{groupAxis, outputAxis, inputAxis};
    Shape shape{0, grouped[inputAxis]};
    int tapAxis = outputAxis + 1;
    for (const TransposedAxis& along : axes)
    {
        split = splitIntoPhases(split, tapAxis, along);
        order.insert(std::find(order.begin(), order.end(), outputAxis), tapAxis + 1);
        order.push_back(tapAxis);
        shape.push_back(split.shape()[tapAxis]);
        tapAxis += 2;
    }
    shape[0] = elementCount(split.shape()) / elementCount({shape.begin() + 1, shape.end()});
    return split.transpose(order).reshape(shape);
}

/// Pads no more than the outputs that are kept call for.
ir::WindowAxis phaseWindow(int64_t inputSize, int64_t taps, const TransposedAxis& along)
{
    ir::WindowAxis window{taps, 1, along.stride == 1 ? along.dilation : 1};
    const int64_t end = ir::divideUp(along.crop + along.outputSize, along.stride);
    window.padBefore = std::max<int64_t>(window.span() - 1 - along.crop / along.stride, 0);
    window.padAfter = std::max<int64_t>(end - inputSize, 0);
    return window;
}

Expr biasOfEachPhase(const Expr& bias, int64_t groups, int64_t filters)
{
    const int64_t channels = bias.shape()[0];
    const Shape phases{groups, filters / channels, channels / groups};
    return bias.reshape({groups, 1, channels / groups}).broadcast(phases).reshape({filters});
}

/// Depth to space.
Expr interleavePhases(const Expr& phases, const Axes& axes, int64_t groups, int64_t channels)
{
    const int count = static_cast<int>(axes.size());
    Shape split{phases.shape()[0], groups};
    for (const TransposedAxis& along : axes)
        split.push_back(along.stride);
    split.push_back(channels / groups);

    // The channels go last, so that the copy keeps the layout that layers prefer.
    std::vector<int> order{0};
    std::vector<int> channelsFirst{0, count + 1};
    Shape merged{phases.shape()[0]};
    for (int i = 0; i < count; ++i)
    {
        split.push_back(phases.shape()[2 + i]);
        order.insert(order.end(), {count + 3 + i, 2 + i});
        merged.push_back(phases.shape()[2 + i] * axes[i].stride);
        channelsFirst.push_back(1 + i);
    }
    order.insert(order.end(), {1, count + 2});
    merged.push_back(channels);
    return phases.reshape(split).transpose(order).reshape(merged).transpose(channelsFirst);
}

void checkOperands(const Expr& x, const Expr& weights, const Axes& axes, int64_t groups)
{
    const int64_t channels = x.shape()[1];
    if (groups < 1 || channels % groups != 0 || weights.shape()[0] != channels || elementCount(weights.shape()) == 0)
        fail(ErrorCode::BadModel, "weights of shape {} in {} groups do not fit an input of shape {}",
             toString(weights.shape()), groups, toString(x.shape()));
    for (const TransposedAxis& along : axes)
    {
        requireExtents("strides", {along.stride}, 1);
        requireExtents("the output's shape", {along.outputSize}, 1);
    }
}

} // namespace

Expr transposedConvolution(const Expr& x, const Expr& weights, const std::optional<Expr>& bias, const Axes& axes,
                           int64_t groups)
{
    checkOperands(x, weights, axes, groups);
    const int64_t channels = weights.shape()[1] * groups;
    if (bias && bias->shape() != Shape{channels})
        fail(ErrorCode::BadModel, "a bias of shape {} does not fit {} channels", toString(bias->shape()), channels);

    const Expr filters = phaseFilters(weights, axes, groups);
    ir::Window window;
    for (std::size_t i = 0; i < axes.size(); ++i)
        window.push_back(phaseWindow(x.shape()[2 + i], filters.shape()[2 + i], axes[i]));
    Expr phases = x.convolve(filters, {window, groups});
    if (bias)
        phases = phases + perChannel(biasOfEachPhase(*bias, groups, filters.shape()[0]), phases);

    Expr y = interleavePhases(phases, axes, groups, channels);
    for (int i = 0; i < static_cast<int>(axes.size()); ++i)
    {
        const int64_t neverComputed = (window[i].span() - 1 - window[i].padBefore) * axes[i].stride;
        y = y.slice(2 + i, axes[i].crop - neverComputed, axes[i].outputSize);
    }
    return y;
}

} // namespace xmclrt::import
