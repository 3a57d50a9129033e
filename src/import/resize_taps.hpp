// Turns each way of resizing an axis into the taps of an ir::Resample.
#pragma once

#include "ir/primitives.hpp"

namespace xmclrt::import {

/// Where in the input an output element lies. ONNX's Resize gives the formulas.
enum class CoordinateMapping
{
    HalfPixel,
    HalfPixelSymmetric,
    PytorchHalfPixel,
    HalfPixelForNearest,
    AlignCorners,
    Asymmetric,
    CropAndResize
};

enum class Interpolation
{
    Nearest,
    Linear,
    Cubic
};

enum class NearestRounding
{
    HalfDown,
    HalfUp,
    Down,
    Up,
    /// Down when enlarging, up when shrinking.
    ByDirection
};

struct ResizeMethod
{
    CoordinateMapping mapping = CoordinateMapping::HalfPixel;
    Interpolation interpolation = Interpolation::Nearest;
    NearestRounding rounding = NearestRounding::HalfDown;
    float cubicCoefficient = -0.75f;
    /// Drops the taps beyond the edge, which otherwise repeat the edge.
    bool excludeOutside = false;
    /// Widens the filter when shrinking.
    bool antialias = false;
    /// Multiplies by the step between outputs, as TFLite does, where ONNX Runtime divides by the scale. The two round
    /// differently, and so choose different neighbours for some sizes.
    bool multipliesByStep = false;
};

struct ResizedAxis
{
    int axis = 0;
    int64_t inputSize = 0;
    int64_t outputSize = 0;
    /// Differs from the ratio of the sizes where the output's was rounded.
    float scale = 1;
    /// The part of the input that CropAndResize reads, as fractions of it.
    float cropStart = 0;
    float cropEnd = 1;

    bool isUnchanged() const { return outputSize == inputSize && scale == 1 && cropStart == 0 && cropEnd == 1; }
};

ir::Resample::Axis resizeTaps(const ResizedAxis& axis, const ResizeMethod& method);

} // namespace xmclrt::import
