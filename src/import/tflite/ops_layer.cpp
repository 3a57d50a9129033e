// Convolution, pooling, resizing and matrix products. Weights are OHWI, so they become channels-first as images do.
#include "import/formulas.hpp"
#include "import/rearrangements.hpp"
#include "import/resize_taps.hpp"
#include "import/tflite/operators.hpp"
#include "import/transposed_convolution.hpp"

#include <algorithm>

namespace xmclrt::import::tflite {
namespace {

using schema::Padding;

constexpr int heightAxis = 2;
constexpr int widthAxis = 3;

Expr image(Node& node, int index)
{
    requireRank(node.parameter(index), imageRank);
    return node.input(index);
}

ir::WindowAxis padded(ir::WindowAxis axis, int64_t size, Padding padding)
{
    requireExtents("a window's size, stride and dilation", {axis.size, axis.stride, axis.dilation}, 1);
    if (padding == Padding::VALID)
        return axis;
    if (padding != Padding::SAME)
        fail(ErrorCode::Unsupported, "padding {} is not supported", static_cast<int>(padding));
    padToSame(axis, size, true);
    return axis;
}

Expr finishLayer(Node& node, const Expr& sums, schema::Activation activation)
{
    const std::optional<Expr> bias = node.findParameter(2);
    return activate(bias ? sums + perChannel(*bias, sums) : sums, activation);
}

template <typename Options>
Expr convolve(Node& node, const Expr& x, const Expr& weights)
{
    const auto& options = node.options<Options>();
    const Shape& filters = weights.shape();
    const ir::Window window{padded({filters[heightAxis], options.stride_h(), options.dilation_h()},
                                   x.shape()[heightAxis], options.padding()),
                            padded({filters[widthAxis], options.stride_w(), options.dilation_w()}, x.shape()[widthAxis],
                                   options.padding())};
    const int64_t groups = x.shape()[1] / std::max<int64_t>(filters[1], 1);
    return finishLayer(node, x.convolve(weights, {window, groups}), options.fused_activation());
}

Outputs convolution(Node& node)
{
    const Expr x = image(node, 0);
    requireRank(node.parameter(1), imageRank);
    return convolve<schema::Conv2DOptions>(node, x, node.weights());
}

Outputs depthwiseConvolution(Node& node)
{
    const Expr x = image(node, 0);
    return convolve<schema::DepthwiseConv2DOptions>(node, x, swapAxes(image(node, 1), 0, 1));
}

/// The input is NDHWC, and the weights DHWIO.
Outputs volumeConvolution(Node& node)
{
    const auto& options = node.options<schema::Conv3DOptions>();
    const Expr x = node.input(0).transpose({0, 4, 1, 2, 3});
    const Expr weights = node.input(1).transpose({4, 3, 0, 1, 2});
    const auto along = [&](int axis, int64_t stride, int64_t dilation) {
        return padded({weights.shape()[axis], stride, dilation}, x.shape()[axis], options.padding());
    };
    const ir::Window window{along(2, options.stride_d(), options.dilation_d()),
                            along(3, options.stride_h(), options.dilation_h()),
                            along(4, options.stride_w(), options.dilation_w())};
    return moveAxis(finishLayer(node, x.convolve(weights, {window, 1}), options.fused_activation()), 1, 4);
}

Outputs transposeConv(Node& node)
{
    const auto& options = node.options<schema::TransposeConvOptions>();
    const Integers outputShape = node.integers(0, imageRank);
    const Expr weights = swapAxes(image(node, 1), 0, 1);
    const Expr x = image(node, 2);
    // The crop is the padding of the convolution that this one is the transpose of.
    const auto along = [&](int axis, int64_t stride) {
        const int64_t size = outputShape[axis - 1];
        return TransposedAxis{stride, 1, padded({weights.shape()[axis], stride}, size, options.padding()).padBefore,
                              size};
    };
    const std::vector axes{along(heightAxis, options.stride_h()), along(widthAxis, options.stride_w())};
    return activate(transposedConvolution(x, weights, node.findParameter(3), axes, 1), options.fused_activation());
}

/// MediaPipe's. Its options are the padding, with 1 for SAME, and the strides along the width and the height.
Outputs convolutionTransposeBias(Node& node)
{
    const Integers options = node.customIntegers(3, 3);
    if (options[0] != 1 && options[0] != 2)
        fail(ErrorCode::Unsupported, "padding {} is not supported", options[0]);
    const Padding padding = options[0] == 1 ? Padding::SAME : Padding::VALID;
    const Expr x = image(node, 0);
    const Expr weights = swapAxes(image(node, 1), 0, 1);
    const auto along = [&](int axis, int64_t stride) {
        const int64_t size = x.shape()[axis];
        const ir::WindowAxis window = padded({weights.shape()[axis], stride}, size, padding);
        return TransposedAxis{stride, 1, window.padBefore,
                              (size - 1) * stride + window.size - window.padBefore - window.padAfter};
    };
    return transposedConvolution(x, weights, node.parameter(2),
                                 {along(heightAxis, options[2]), along(widthAxis, options[1])}, 1);
}

template <ir::Pool::Kind kind>
Expr plainPool(const Expr& x, const ir::Window& window)
{
    return x.pool({kind, window});
}

Expr rootMeanSquarePool(const Expr& x, const ir::Window& window)
{
    return (x * x).pool({ir::Pool::Kind::Average, window}).apply(ir::Op::Sqrt);
}

template <Expr (*formula)(const Expr&, const ir::Window&)>
Outputs pool(Node& node)
{
    const auto& options = node.options<schema::Pool2DOptions>();
    const Expr x = image(node, 0);
    const ir::Window window{padded({options.filter_h(), options.stride_h()}, x.shape()[heightAxis], options.padding()),
                            padded({options.filter_w(), options.stride_w()}, x.shape()[widthAxis], options.padding())};
    return activate(formula(x, window), options.fused_activation());
}

template <typename Options, Interpolation interpolation>
Outputs resize(Node& node)
{
    const auto* options = node.findOptions<Options>();
    const bool alignsCorners = options != nullptr && options->align_corners();
    const bool usesCenters = options != nullptr && options->half_pixel_centers();
    if (alignsCorners && usesCenters)
        fail(ErrorCode::BadModel, "'align_corners' and 'half_pixel_centers' cannot both be set");
    ResizeMethod method{CoordinateMapping::Asymmetric, interpolation, NearestRounding::Down};
    if (alignsCorners)
        method = {CoordinateMapping::AlignCorners, interpolation, NearestRounding::HalfUp};
    if (usesCenters)
        method.mapping = interpolation == Interpolation::Nearest ? CoordinateMapping::HalfPixelForNearest
                                                                 : CoordinateMapping::HalfPixel;
    method.multipliesByStep = true;

    const Expr x = image(node, 0);
    const Integers sizes = node.integers(1, 2);
    requireExtents("size", sizes, 1);
    ir::Resample taps;
    for (const int axis : {heightAxis, widthAxis})
    {
        const int64_t from = x.shape()[axis];
        const int64_t to = sizes[axis - heightAxis];
        if (to != from)
            taps.axes.push_back(
                resizeTaps({axis, from, to, static_cast<float>(to) / static_cast<float>(from)}, method));
    }
    return x.resample(taps);
}

Outputs fullyConnected(Node& node)
{
    const auto* options = node.findOptions<schema::FullyConnectedOptions>();
    if (options != nullptr && options->weights_format() != 0)
        fail(ErrorCode::Unsupported, "shuffled weights are not supported");
    const Expr x = node.input(0);
    const Expr weights = node.weights();
    requireRank(weights, 2);
    const int64_t depth = weights.shape()[1];
    const bool keepsAxes = options != nullptr && options->keep_dims();
    const Expr rows = keepsAxes ? x : x.reshape({elementCount(x.shape()) / std::max<int64_t>(depth, 1), depth});
    Expr y = rows.matmul(weights.transpose({1, 0}));
    if (const std::optional<Expr> bias = node.findParameter(2))
        y = y + bias->reshape({weights.shape()[0]});
    return options != nullptr ? activate(y, options->fused_activation()) : y;
}

Outputs batchMatmul(Node& node)
{
    const auto& options = node.options<schema::BatchMatMulOptions>();
    const auto matrix = [&](int index, bool isTransposed) {
        const Expr x = node.input(index);
        requireRankAtLeast(x, 2);
        return isTransposed ? transposeMatrices(x) : x;
    };
    const Expr left = matrix(0, options.transpose_left());
    return left.matmul(matrix(1, options.transpose_right()));
}

} // namespace

OperatorTable layerOperators()
{
    constexpr Works onImages = Works::ChannelsFirst;
    return {
        {"AVERAGE_POOL_2D", {onImages, pool<plainPool<ir::Pool::Kind::Average>>}},
        {"BATCH_MATMUL", {Works::AsInFile, batchMatmul}},
        {"CONV_2D", {onImages, convolution}},
        {"CONV_3D", {Works::AsInFile, volumeConvolution}},
        {"Convolution2DTransposeBias", {onImages, convolutionTransposeBias}},
        {"DEPTHWISE_CONV_2D", {onImages, depthwiseConvolution}},
        {"FULLY_CONNECTED", {Works::AsInFile, fullyConnected}},
        {"L2_POOL_2D", {onImages, pool<rootMeanSquarePool>}},
        {"MAX_POOL_2D", {onImages, pool<plainPool<ir::Pool::Kind::Max>>}},
        {"RESIZE_BILINEAR", {onImages, resize<schema::ResizeBilinearOptions, Interpolation::Linear>}},
        {"RESIZE_NEAREST_NEIGHBOR", {onImages, resize<schema::ResizeNearestNeighborOptions, Interpolation::Nearest>}},
        {"TRANSPOSE_CONV", {onImages, transposeConv}},
    };
}

} // namespace xmclrt::import::tflite
