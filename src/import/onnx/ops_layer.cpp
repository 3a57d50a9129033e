// Convolution, pooling, matrix products, and the layers that only training needs.
#include "import/formulas.hpp"
#include "import/onnx/kernel_shape.hpp"
#include "import/onnx/operators.hpp"
#include "import/onnx/window.hpp"
#include "import/positions.hpp"
#include "import/rearrangements.hpp"
#include "ir/addressing.hpp"

#include <algorithm>

namespace xmclrt::import::onnx {
namespace {

Outputs convolution(Node& node)
{
    const Expr x = node.input(0);
    const Expr weights = node.input(1);
    const Expr y = x.convolve(weights, readConvolution(node, x, weights));
    const std::optional<Expr> bias = node.findInput(2);
    return bias ? y + perChannel(*bias, y) : y;
}

/// The pixels of each of `places` windows along an axis. A window that padding cuts short repeats its last one.
Expr pixelsOfWindows(ir::Builder& builder, const ir::WindowAxis& window, int64_t places, int64_t size)
{
    const int64_t taps = std::min(window.size, size);
    Integers pixels;
    for (int64_t place = 0; place < places; ++place)
    {
        const int64_t start = place * window.stride - window.padBefore;
        const int64_t firstTap = ir::divideUp(std::max<int64_t>(-start, 0), window.dilation);
        const int64_t lastTap = std::min(window.size - 1, (size - 1 - start) / window.dilation);
        for (int64_t tap = firstTap; tap < firstTap + taps; ++tap)
            pixels.push_back(std::clamp<int64_t>(start + std::min(tap, lastTap) * window.dilation, 0, size - 1));
    }
    return integerConstant(builder, {places, taps}, pixels);
}

/// Where each window's first maximum lies in the flattened input. It is found along one axis at a time.
Expr positionsOfMaxima(const Expr& x, const ir::Window& window, const Shape& pooledShape, bool isColumnMajor)
{
    ir::Builder& builder = x.builder();
    const int rank = x.rank();
    std::vector<int> memoryOrder = axesFrom(0, rank);
    if (isColumnMajor)
        std::reverse(memoryOrder.begin() + firstSpatialAxis, memoryOrder.end());
    const Strides strides = ir::stridesInOrder(x.shape(), memoryOrder);

    Expr maxima = x;
    Expr positions = filledWith(builder, x.shape(), 0);
    for (int axis = rank - 1; axis >= firstSpatialAxis; --axis)
    {
        const int laterAxes = rank - 1 - axis;
        const Expr pixels =
            pixelsOfWindows(builder, window[axis - firstSpatialAxis], pooledShape[axis], x.shape()[axis]);
        Shape shape = maxima.shape();
        shape[axis] = pooledShape[axis];
        const Expr bestTap = maxima.gather(pixels, axis).topK(axis + 1, 1, true).reshape(shape);
        const Expr firstTap = positionsUpTo(builder, shape[axis], laterAxes) * static_cast<double>(pixels.shape()[1]);
        const Expr best = pixels.reshape({elementCount(pixels.shape())}).gather(firstTap + bestTap, 0);
        maxima = maxima.gatherElements(best, axis);
        positions = positions.gatherElements(best, axis) + best * static_cast<double>(strides[axis]);
    }
    for (int axis = 0; axis < firstSpatialAxis; ++axis)
        positions =
            positions + positionsUpTo(builder, x.shape()[axis], rank - 1 - axis) * static_cast<double>(strides[axis]);
    return positions;
}

Outputs maxPool(Node& node)
{
    const Expr x = node.input(0);
    const ir::Pool pool = readPool(node, x, ir::Pool::Kind::Max);
    const bool isColumnMajor = node.flag("storage_order");
    const Expr y = x.pool(pool);
    if (!node.hasOutput(1))
        return y;
    return std::vector{y, positionsOfMaxima(x, pool.window, y.shape(), isColumnMajor)};
}

Outputs averagePool(Node& node)
{
    const Expr x = node.input(0);
    return x.pool(readAveragePool(node, x));
}

Expr sumsOfWindows(const Expr& x, ir::Pool pool)
{
    // With padding under all of the last window, every average has the same divisor.
    const Shape shape = x.pool(pool).shape();
    pool.ceilMode = false;
    double taps = 1;
    int axis = firstSpatialAxis;
    for (ir::WindowAxis& window : pool.window)
    {
        const int64_t end = (shape[axis] - 1) * window.stride + window.span() - window.padBefore;
        window.padAfter = std::max<int64_t>(end - x.shape()[axis++], 0);
        taps *= static_cast<double>(window.size);
    }
    return x.pool(pool) * taps;
}

/// The p-norms of the input, over the elements that `sum` adds up.
template <typename Sum>
Expr norms(Node& node, Sum sum)
{
    const Expr x = node.input(0);
    const auto power = static_cast<double>(node.integer("p", 2));
    if (power < 1)
        fail(ErrorCode::BadModel, "'p' must be positive, but is {}", power);
    // Powers soon outgrow half precision.
    const Expr precise = x.dtype() == DType::F16 ? x.cast(DType::F32) : x;
    if (power == 2)
        return sum(precise * precise).apply(ir::Op::Sqrt).cast(x.dtype());
    return sum(precise.apply(ir::Op::Abs).apply(ir::Op::Pow, power)).apply(ir::Op::Pow, 1 / power).cast(x.dtype());
}

Outputs normPool(Node& node)
{
    const ir::Pool pool = readPool(node, node.input(0), ir::Pool::Kind::AverageWithPadding);
    return norms(node, [&](const Expr& x) { return sumsOfWindows(x, pool); });
}

Outputs globalNormPool(Node& node)
{
    requireRankAtLeast(node.input(0), firstSpatialAxis + 1);
    if (!isFloat(node.input(0).dtype()))
        fail(ErrorCode::BadModel, "there is no norm of {}", toString(node.input(0).dtype()));
    return norms(node,
                 [](const Expr& x) { return x.reduce(ir::Reduce::Kind::Sum, axesFrom(firstSpatialAxis, x.rank())); });
}

Outputs matmul(Node& node)
{
    return node.input(0).matmul(node.input(1));
}

Expr transposedIf(bool condition, const Expr& x)
{
    return condition ? transposeMatrices(x) : x;
}

Expr scaled(const Expr& x, float factor)
{
    if (factor == 1)
        return x;
    if (!isFloat(x.dtype()))
        fail(ErrorCode::Unsupported, "scaling a matrix of type {} is not supported", toString(x.dtype()));
    return x * factor;
}

Outputs gemm(Node& node)
{
    const Expr a = node.input(0);
    const Expr b = node.input(1);
    if (node.opset() < 29)
        requireRank(a, 2);
    requireRank(b, 2);
    const Expr right = node.flag("transB") ? node.expr(node.builder().transposeWeights(b.value())) : b;
    const Expr product = transposedIf(node.flag("transA"), a).matmul(right);
    const Expr y = scaled(product, node.real("alpha", 1));

    const float beta = node.real("beta", 1);
    const std::optional<Expr> c = node.findInput(2);
    if (!c || beta == 0)
        return y;
    requireBroadcastsTo(*c, y.shape());
    return y + scaled(*c, beta);
}

[[noreturn]] void refuseTraining()
{
    fail(ErrorCode::Unsupported, "training mode is not supported; export the model in evaluation mode");
}

/// The mean and the variance over all axes but that of the channels.
std::pair<Expr, Expr> momentsOfChannels(const Expr& x)
{
    requireRankAtLeast(x, 2);
    std::vector<int> axes = axesFrom(1, x.rank());
    axes.front() = 0;
    const Expr mean = x.reduce(ir::Reduce::Kind::Mean, axes);
    const Expr centred = x - mean;
    return {mean, (centred * centred).reduce(ir::Reduce::Kind::Mean, axes)};
}

Outputs batchNormalization(Node& node)
{
    node.ignore("momentum");
    const Expr x = node.input(0);
    const bool isPerChannel = node.flag("spatial", true);
    // Half precision would lose epsilon and small variances.
    const DType precise = atLeastSingle(x.dtype());
    const auto parameter = [&](int index) {
        const Expr values = node.input(index).cast(precise);
        return isPerChannel ? perChannel(values, x) : values;
    };

    // Before opset 14, asking for the statistics is what selects training. Exports in evaluation mode have it too,
    // where they standardise weights.
    const bool usesOwnMoments = node.flag("training_mode") || node.hasOutput(1);
    if (usesOwnMoments && !isPerChannel)
        refuseTraining();
    const std::pair stored{parameter(3), parameter(4)};
    const auto [mean, variance] = usesOwnMoments ? momentsOfChannels(x.cast(precise)) : stored;
    const Expr scale = parameter(1) / (variance + node.real("epsilon", 1e-5f)).apply(ir::Op::Sqrt);
    const Expr shift = parameter(2) - mean * scale;
    requireBroadcastsTo(shift, x.shape());
    return x * scale.cast(x.dtype()) + shift.cast(x.dtype());
}

Outputs dropout(Node& node)
{
    const bool isTraining = node.findInput(2) && node.scalarInput(2) != 0;
    if (isTraining && (!node.findInput(1) || node.scalarInput(1) != 0))
        refuseTraining();
    node.ignore("ratio");
    node.ignore("seed");
    node.ignoreInput(1);
    const Expr x = node.input(0);
    if (!node.hasOutput(1))
        return x;
    const Expr kept = node.expr(node.builder().scalar(1, node.opset() < 10 ? x.dtype() : DType::Bool));
    return std::vector{x, kept.broadcast(x.shape())};
}

} // namespace

OperatorTable layerOperators()
{
    return {
        {"AveragePool", {1, averagePool}},
        {"BatchNormalization", {7, batchNormalization}},
        {"Conv", {1, convolution}},
        {"Dropout", {7, dropout}},
        {"Gemm", {7, gemm}},
        {"GlobalLpPool", {2, globalNormPool}},
        {"LpPool", {2, normPool}},
        {"MatMul", {1, matmul}},
        {"MaxPool", {1, maxPool}},
    };
}

} // namespace xmclrt::import::onnx
