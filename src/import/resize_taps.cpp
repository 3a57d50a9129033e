#include "import/resize_taps.hpp"

#include "ir/fail.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace xmclrt::import {
namespace {

constexpr int32_t readsFill = -1;
constexpr int64_t maxTapsPerAxis = 1 << 24;

/// In single precision, as the frameworks that train the models compute it: that decides ties between neighbours.
float sourceCoordinate(int64_t index, const ResizedAxis& axis, const ResizeMethod& method)
{
    const auto x = static_cast<float>(index);
    const auto input = static_cast<float>(axis.inputSize);
    const auto output = static_cast<float>(axis.outputSize);
    const auto unscaled = [&](float at) { return method.multipliesByStep ? at * (input / output) : at / axis.scale; };
    const float halfPixel = unscaled(x + 0.5f) - 0.5f;
    switch (method.mapping)
    {
    case CoordinateMapping::HalfPixel: break;
    case CoordinateMapping::HalfPixelSymmetric: return input / 2 * (1 - output / (axis.scale * input)) + halfPixel;
    case CoordinateMapping::PytorchHalfPixel: return output > 1 ? halfPixel : 0;
    case CoordinateMapping::HalfPixelForNearest: return unscaled(x + 0.5f);
    case CoordinateMapping::AlignCorners:
        if (output <= 1)
            return 0;
        return method.multipliesByStep ? x * ((input - 1) / (output - 1)) : x * (input - 1) / (output - 1);
    case CoordinateMapping::Asymmetric: return unscaled(x);
    case CoordinateMapping::CropAndResize:
        if (output > 1)
            return axis.cropStart * (input - 1) + x * (axis.cropEnd - axis.cropStart) * (input - 1) / (output - 1);
        return (axis.cropStart + axis.cropEnd) / 2 * (input - 1);
    }
    return halfPixel;
}

double nearest(double coordinate, float scale, NearestRounding rounding)
{
    switch (rounding)
    {
    case NearestRounding::HalfDown: return std::ceil(coordinate - 0.5);
    case NearestRounding::HalfUp: return std::floor(coordinate + 0.5);
    case NearestRounding::Down: return std::floor(coordinate);
    case NearestRounding::Up: return std::ceil(coordinate);
    case NearestRounding::ByDirection: break;
    }
    return scale < 1 ? std::ceil(coordinate) : std::floor(coordinate);
}

/// A triangle, or Keys's cubic.
double filterWeight(double distance, const ResizeMethod& method)
{
    if (method.interpolation == Interpolation::Linear)
        return std::max(1 - distance, 0.0);
    const double a = method.cubicCoefficient;
    if (distance <= 1)
        return ((a + 2) * distance - (a + 3)) * distance * distance + 1;
    return distance < 2 ? a * (((distance - 5) * distance + 8) * distance - 4) : 0;
}

double filterStretch(const ResizedAxis& axis, const ResizeMethod& method)
{
    return method.antialias ? std::max(1.0 / axis.scale, 1.0) : 1;
}

int tapsPerOutput(const ResizedAxis& axis, const ResizeMethod& method)
{
    const int radius = method.interpolation == Interpolation::Cubic ? 2 : 1;
    const double taps =
        method.interpolation == Interpolation::Nearest ? 1 : 2 * std::ceil(radius * filterStretch(axis, method));
    if (taps * static_cast<double>(axis.outputSize) > maxTapsPerAxis ||
        axis.inputSize > std::numeric_limits<int32_t>::max())
        fail(ErrorCode::Unsupported, "resizing an axis from {} to {} is beyond the limit of {} taps", axis.inputSize,
             axis.outputSize, maxTapsPerAxis);
    return static_cast<int>(taps);
}

int32_t clampedPosition(double position, const ResizedAxis& axis)
{
    return static_cast<int32_t>(std::clamp(position, 0.0, static_cast<double>(axis.inputSize - 1)));
}

bool isInside(double position, const ResizedAxis& axis)
{
    return position >= 0 && position <= static_cast<double>(axis.inputSize - 1);
}

void appendFilter(ir::Resample::Axis& taps, double coordinate, const ResizedAxis& axis, const ResizeMethod& method)
{
    const int tapsBefore = taps.tapsPerOutput / 2 - 1;
    const double first = std::floor(coordinate) - tapsBefore;
    std::vector<double> weights;
    for (int tap = 0; tap < taps.tapsPerOutput; ++tap)
    {
        const double position = first + tap;
        const bool isDropped = method.excludeOutside && !isInside(position, axis);
        const double distance = std::abs(position - coordinate) / filterStretch(axis, method);
        taps.positions.push_back(clampedPosition(position, axis));
        weights.push_back(isDropped ? 0 : filterWeight(distance, method));
    }
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double weight : weights)
        taps.weights.push_back(static_cast<float>(weight / total));
}

void appendFill(ir::Resample::Axis& taps, const ResizeMethod& method)
{
    taps.positions.insert(taps.positions.end(), taps.tapsPerOutput, readsFill);
    if (method.interpolation != Interpolation::Nearest)
        taps.weights.insert(taps.weights.end(), taps.tapsPerOutput, 1.0f / static_cast<float>(taps.tapsPerOutput));
}

} // namespace

ir::Resample::Axis resizeTaps(const ResizedAxis& axis, const ResizeMethod& method)
{
    if (axis.outputSize == 0)
        return {axis.axis, 1, {}, {}};
    if (axis.inputSize == 0)
        fail(ErrorCode::BadModel, "cannot resize an empty axis to {}", axis.outputSize);

    ir::Resample::Axis taps{axis.axis, tapsPerOutput(axis, method), {}, {}};
    for (int64_t index = 0; index < axis.outputSize; ++index)
    {
        const double coordinate = sourceCoordinate(index, axis, method);
        if (method.mapping == CoordinateMapping::CropAndResize && !isInside(coordinate, axis))
            appendFill(taps, method);
        else if (method.interpolation == Interpolation::Nearest)
            taps.positions.push_back(clampedPosition(nearest(coordinate, axis.scale, method.rounding), axis));
        else
            appendFilter(taps, coordinate, axis, method);
    }
    return taps;
}

} // namespace xmclrt::import
