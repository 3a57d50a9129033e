// Padding, pooling and resizing all read a few taps along each of a few axes, and share one template.
#include "ir/tensor_of.hpp"
#include "kernels/items.hpp"
#include "kernels/selectors.hpp"
#include "kernels/spelling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace xmclrt::kernels {
namespace {

using namespace ir;

int64_t wrapped(int64_t position, int64_t period)
{
    return (position % period + period) % period;
}

int64_t paddedPosition(int64_t position, int64_t length, Pad::Mode mode)
{
    const int64_t mirrorPeriod = std::max<int64_t>(2 * (length - 1), 1);
    switch (mode)
    {
    case Pad::Mode::Edge: return std::clamp<int64_t>(position, 0, length - 1);
    case Pad::Mode::Wrap: return wrapped(position, length);
    case Pad::Mode::Reflect: return std::min(wrapped(position, mirrorPeriod), wrapped(-position, mirrorPeriod));
    case Pad::Mode::Constant: break;
    }
    return position >= 0 && position < length ? position : -1;
}

Resample tapsOf(const Pad& pad, const Shape& from, const Shape& to)
{
    Resample resample{{}, pad.fill};
    for (std::size_t axis = 0; axis < from.size(); ++axis)
    {
        if (from[axis] == to[axis])
            continue;
        Resample::Axis& taps = resample.axes.emplace_back();
        taps.axis = static_cast<int>(axis);
        for (int64_t at = 0; at < to[axis]; ++at)
            taps.positions.push_back(static_cast<int32_t>(paddedPosition(at - pad.before[axis], from[axis], pad.mode)));
    }
    return resample;
}

void appendPoolTaps(Pool::Kind kind, const WindowAxis& window, int64_t length, int64_t output, Resample::Axis& taps)
{
    std::vector<int32_t> inside;
    int64_t insidePadding = 0;
    for (int64_t tap = 0; tap < window.size; ++tap)
    {
        const int64_t position = output * window.stride - window.padBefore + tap * window.dilation;
        if (position >= 0 && position < length)
            inside.push_back(static_cast<int32_t>(position));
        insidePadding += position < length + window.padAfter ? 1 : 0;
    }
    if (kind != Pool::Kind::Max)
    {
        const int64_t count = kind == Pool::Kind::Average ? static_cast<int64_t>(inside.size()) : insidePadding;
        taps.weights.insert(taps.weights.end(), window.size, 1.0F / static_cast<float>(std::max<int64_t>(count, 1)));
    }
    // Reading an element twice does not change a maximum, and saves the kernel a test.
    inside.resize(window.size, kind == Pool::Kind::Max && !inside.empty() ? inside[0] : -1);
    taps.positions.insert(taps.positions.end(), inside.begin(), inside.end());
}

Resample tapsOf(const Pool& pool, const Shape& from, const Shape& to)
{
    Resample resample{{}, pool.kind == Pool::Kind::Max ? -HUGE_VAL : 0};
    for (std::size_t axis = 2; axis < from.size(); ++axis)
    {
        const WindowAxis& window = pool.window[axis - 2];
        resample.axes.push_back({static_cast<int>(axis), static_cast<int>(window.size), {}, {}});
        for (int64_t output = 0; output < to[axis]; ++output)
            appendPoolTaps(pool.kind, window, from[axis], output, resample.axes.back());
    }
    return resample;
}

Resample tapsOf(const Job& job)
{
    const Shape& from = job.step.inputs[0].type.shape;
    if (const auto* pad = job.as<Pad>())
        return tapsOf(*pad, from, job.outputShape());
    if (const auto* pool = job.as<Pool>())
        return tapsOf(*pool, from, job.outputShape());
    return *job.as<Resample>();
}

Launch describe(const Job& job, const Matrix& matrix)
{
    const Resample resample = tapsOf(job);
    const Operand& input = job.step.inputs[0];
    KernelWriter writer(job, matrix);
    Strides otherStrides = input.addressing.strides;
    int64_t tapCount = 1;
    bool hasFill = false;
    bool hasWeights = false;
    for (std::size_t i = 0; i < resample.axes.size(); ++i)
    {
        const Resample::Axis& taps = resample.axes[i];
        writer.coordinate(fmt::format("coordinate_{}", i), taps.axis);
        writer.constant(fmt::format("TAPS_{}", i), taps.tapsPerOutput);
        writer.size(fmt::format("STRIDE_{}", i), std::exchange(otherStrides[taps.axis], 0));
        writer.table(fmt::format("positions_{}", i), DType::I32, tableOf(vectorOf(DType::I32, taps.positions)));
        writer.define(fmt::format("weight_{}(tap)", i), taps.weights.empty() ? "1" : fmt::format("weights_{}[tap]", i));
        if (!taps.weights.empty())
            writer.table(fmt::format("weights_{}", i), DType::F32, tableOf(vectorOf(DType::F32, taps.weights)));
        tapCount *= taps.tapsPerOutput;
        hasFill |= std::count(taps.positions.begin(), taps.positions.end(), -1) > 0;
        hasWeights |= !taps.weights.empty();
    }
    writer.operand("input", input, otherStrides);
    writer.constant("AXES", static_cast<int64_t>(resample.axes.size()));
    writer.constant("HAS_FILL", static_cast<int>(hasFill));
    writer.constant("HAS_WEIGHTS", static_cast<int>(hasWeights));
    writer.define("FILL", literal(resample.fill, input.type.dtype));
    return finishForItems(writer, {"common/resample.cl"}, {writer.rows(), writer.columns(), tapCount});
}

} // namespace

Candidates selectResample(const Job& job)
{
    if (job.as<Pad>() == nullptr && job.as<Pool>() == nullptr && job.as<Resample>() == nullptr)
        return {};
    Matrix matrix = matrixInMemoryOrder(job);
    for (const Resample::Axis& taps : tapsOf(job).axes)
        if (taps.axis == matrix.columnAxis())
            matrix.lanes = 1;
    return wideAndScalar("resample", job, matrix, describe);
}

} // namespace xmclrt::kernels
