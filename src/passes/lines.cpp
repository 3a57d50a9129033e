#include "passes/lines.hpp"

namespace xmclrt::passes {
namespace {

using namespace ir;

/// A kernel's block of pixels must fit one line.
constexpr int64_t shortestLine = 16;

const Window* windowOf(const Step& step)
{
    if (const auto* convolution = std::get_if<Convolution>(&step.primitive))
        return &convolution->window;
    const auto* pool = std::get_if<Pool>(&step.primitive);
    return pool != nullptr ? &pool->window : nullptr;
}

LineRange linesResampled(const Resample& resample, const LineRange& written)
{
    for (const Resample::Axis& taps : resample.axes)
        if (taps.axis == lineAxis)
        {
            LineRange read;
            for (int64_t tap = written.first * taps.tapsPerOutput; tap < written.end * taps.tapsPerOutput; ++tap)
                if (const int64_t line = taps.positions[tap]; line >= 0)
                    read = read.with({line, line + 1});
            return read;
        }
    return written;
}

/// Whether later lines read later lines, of the same image.
bool goesForward(const Resample& resample)
{
    return std::all_of(resample.axes.begin(), resample.axes.end(), [](const Resample::Axis& taps) {
        const std::vector<int32_t>& lines = taps.positions;
        return taps.axis > lineAxis ||
               (taps.axis == lineAxis && *std::min_element(lines.begin(), lines.end()) >= 0 &&
                std::equal(lines.begin() + taps.tapsPerOutput, lines.end(), lines.begin(), std::greater_equal{}));
    });
}

} // namespace

LineRange LineRange::with(const LineRange& other) const
{
    if (count() == 0 || other.count() == 0)
        return count() == 0 ? other : *this;
    return {std::min(first, other.first), std::max(end, other.end)};
}

bool worksByLines(const Step& step, const Schedule& schedule, const Target& target)
{
    const Shape& shape = step.output.type.shape;
    if (shape.size() != 4 || shape[lineAxis] < 2 || shape[3] < shortestLine)
        return false;
    if (std::holds_alternative<Convolution>(step.primitive))
        return channelAxisOfLayer(step, schedule.storages) && !suitsWinograd(step, schedule.storages, target);
    const auto* resample = std::get_if<Resample>(&step.primitive);
    return (std::holds_alternative<Elementwise>(step.primitive) || std::holds_alternative<Pool>(step.primitive) ||
            (resample != nullptr && goesForward(*resample))) &&
           shape[1] > 1 && memoryOrder(shape, step.output.addressing.strides) == orderWithInnermost(4, 1);
}

bool liesInLines(const Operand& operand, const Storage& storage)
{
    const Shape& whole = storage.type.shape;
    const Shape& shape = operand.type.shape;
    const Strides& strides = operand.addressing.strides;
    if (whole.size() != 4 || shape.size() != 4 || shape[0] != whole[0] || shape[lineAxis] != whole[lineAxis])
        return false;
    const int64_t pitch = whole[1] * whole[3];
    return strides[lineAxis] == pitch && (shape[0] == 1 || strides[0] == pitch * shape[lineAxis]) && strides[1] >= 0 &&
           strides[3] >= 0 &&
           operand.addressing.offset + (shape[1] - 1) * strides[1] + (shape[3] - 1) * strides[3] < pitch;
}

LineRange linesRead(const Step& step, std::size_t operand, const LineRange& written)
{
    if (operand >= step.inputs.size() || written.count() == 0)
        return written;
    const Window* window = windowOf(step);
    if (window == nullptr)
        return linesResampled(std::get<Resample>(step.primitive), written);
    const WindowAxis& down = window->front();
    return {
        std::max<int64_t>(written.first * down.stride - down.padBefore, 0),
        std::min((written.end - 1) * down.stride - down.padBefore + down.span(), step.inputs[0].type.shape[lineAxis])};
}

} // namespace xmclrt::passes
