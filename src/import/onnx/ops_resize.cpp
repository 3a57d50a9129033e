#include "import/onnx/operators.hpp"
#include "import/operands.hpp"
#include "import/resize_taps.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace xmclrt::import::onnx {
namespace {

using ResizedAxes = std::vector<ResizedAxis>;

enum class AspectPolicy
{
    Stretch,
    NotLarger,
    NotSmaller
};

Interpolation readInterpolation(Node& node)
{
    return node.choice<Interpolation>(
        "mode",
        {{"nearest", Interpolation::Nearest}, {"linear", Interpolation::Linear}, {"cubic", Interpolation::Cubic}});
}

ResizeMethod readMethod(Node& node)
{
    using Mapping = CoordinateMapping;
    using Rounding = NearestRounding;
    ResizeMethod method;
    method.mapping =
        node.choice<Mapping>("coordinate_transformation_mode", {{"half_pixel", Mapping::HalfPixel},
                                                                {"half_pixel_symmetric", Mapping::HalfPixelSymmetric},
                                                                {"pytorch_half_pixel", Mapping::PytorchHalfPixel},
                                                                {"tf_half_pixel_for_nn", Mapping::HalfPixelForNearest},
                                                                {"align_corners", Mapping::AlignCorners},
                                                                {"asymmetric", Mapping::Asymmetric},
                                                                {"tf_crop_and_resize", Mapping::CropAndResize}});
    method.interpolation = readInterpolation(node);
    method.rounding = node.choice<Rounding>("nearest_mode", {{"round_prefer_floor", Rounding::HalfDown},
                                                             {"round_prefer_ceil", Rounding::HalfUp},
                                                             {"floor", Rounding::Down},
                                                             {"ceil", Rounding::Up}});
    method.cubicCoefficient = node.real("cubic_coeff_a", method.cubicCoefficient);
    method.excludeOutside = node.flag("exclude_outside");
    method.antialias = node.flag("antialias");
    return method;
}

/// Takes a size that is already a whole number.
int64_t toOutputSize(float size)
{
    if (size >= static_cast<float>(std::numeric_limits<int32_t>::max()))
        fail(ErrorCode::Unsupported, "an output size of {} is too large", size);
    return static_cast<int64_t>(size);
}

ResizedAxes scaleAxes(const Expr& x, const std::vector<int>& axes, const std::vector<float>& scales)
{
    requireCount("scales", scales.size(), axes.size());
    ResizedAxes resized;
    for (std::size_t i = 0; i < axes.size(); ++i)
    {
        if (!std::isfinite(scales[i]) || scales[i] <= 0)
            fail(ErrorCode::BadModel, "a scale must be a positive number, not {}", scales[i]);
        const int64_t size = x.shape()[axes[i]];
        resized.push_back({axes[i], size, toOutputSize(std::floor(static_cast<float>(size) * scales[i])), scales[i]});
    }
    return resized;
}

ResizedAxes fitAxes(const Expr& x, const std::vector<int>& axes, const Integers& sizes, AspectPolicy policy)
{
    requireCount("sizes", sizes.size(), axes.size());
    requireExtents("sizes", sizes, 0);
    ResizedAxes resized;
    std::vector<float> scales;
    for (std::size_t i = 0; i < axes.size(); ++i)
    {
        const int64_t size = x.shape()[axes[i]];
        scales.push_back(size == 0 ? 1 : static_cast<float>(sizes[i]) / static_cast<float>(size));
        resized.push_back({axes[i], size, sizes[i], scales.back()});
    }
    if (policy == AspectPolicy::Stretch)
        return resized;

    const auto [smallest, largest] = std::minmax_element(scales.begin(), scales.end());
    for (ResizedAxis& axis : resized)
    {
        axis.scale = policy == AspectPolicy::NotLarger ? *smallest : *largest;
        axis.outputSize = toOutputSize(std::round(axis.scale * static_cast<float>(axis.inputSize)));
    }
    return resized;
}

void cropAxes(ResizedAxes& axes, const std::vector<float>& region)
{
    requireCount("roi", region.size(), 2 * axes.size());
    for (std::size_t i = 0; i < axes.size(); ++i)
    {
        axes[i].cropStart = region[i];
        axes[i].cropEnd = region[axes.size() + i];
    }
}

Expr resample(Node& node, const ResizedAxes& axes, const ResizeMethod& method, float fill)
{
    const Expr x = node.input(0);
    ir::Resample taps{{}, fill};
    for (const ResizedAxis& axis : axes)
        if (!axis.isUnchanged())
            taps.axes.push_back(resizeTaps(axis, method));
    std::sort(taps.axes.begin(), taps.axes.end(), [](auto& left, auto& right) { return left.axis < right.axis; });
    if (isFloat(x.dtype()) || method.interpolation == Interpolation::Nearest || taps.axes.empty())
        return x.resample(taps);
    // Quantisers leave these on 8-bit images.
    const DType precise = byteSize(x.dtype()) < byteSize(DType::F32) ? DType::F32 : DType::F64;
    return x.cast(precise).resample(taps).apply(ir::Op::Round).cast(x.dtype());
}

Outputs upsample(Node& node)
{
    const Expr x = node.input(0);
    const std::vector<float> scales =
        node.opset() < 9 ? node.attribute<std::vector<float>>("scales") : node.floatInput(1);
    const ResizeMethod method{CoordinateMapping::Asymmetric, readInterpolation(node), NearestRounding::ByDirection};
    return resample(node, scaleAxes(x, axesFrom(0, x.rank()), scales), method, 0);
}

Outputs resize(Node& node)
{
    if (node.opset() == 10)
        return upsample(node);

    const Expr x = node.input(0);
    const ResizeMethod method = readMethod(node);
    const std::vector<int> axes = resolveAxesOrAll(node.findAttribute<Integers>("axes"), x.rank());
    const auto policy =
        node.choice<AspectPolicy>("keep_aspect_ratio_policy", {{"stretch", AspectPolicy::Stretch},
                                                               {"not_larger", AspectPolicy::NotLarger},
                                                               {"not_smaller", AspectPolicy::NotSmaller}});
    const std::vector<float> scales = node.floatInput(2);
    const Integers sizes = node.findIntegerInput(3).value_or(Integers());
    if (scales.empty() == sizes.empty())
        fail(ErrorCode::BadModel, "exactly one of 'scales' and 'sizes' must be given");

    ResizedAxes resized = sizes.empty() ? scaleAxes(x, axes, scales) : fitAxes(x, axes, sizes, policy);
    if (method.mapping == CoordinateMapping::CropAndResize)
        cropAxes(resized, node.floatInput(1));
    else
        node.ignoreInput(1);
    return resample(node, resized, method, node.real("extrapolation_value", 0));
}

} // namespace

OperatorTable resizeOperators()
{
    return {
        {"Resize", {10, resize}},
        {"Upsample", {7, upsample}},
    };
}

} // namespace xmclrt::import::onnx
