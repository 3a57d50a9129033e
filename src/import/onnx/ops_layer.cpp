// Convolution, pooling, matrix products, and the layers that only training needs.
#include "import/onnx/operands.hpp"
#include "import/onnx/operators.hpp"
#include "import/onnx/window.hpp"

#include <algorithm>

namespace xmclrt::import::onnx {
namespace {

Outputs convolution(Node& node)
{
    const Expr x = node.input(0);
    const Expr weights = node.input(1);
    requireRankAtLeast(x, firstSpatialAxis + 1);
    requireRank(weights, x.rank());
    const Integers kernel(weights.shape().begin() + firstSpatialAxis, weights.shape().end());
    if (node.findAttribute<Integers>("kernel_shape").value_or(kernel) != kernel)
        fail(ErrorCode::BadModel, "'kernel_shape' does not match weights of shape {}", toString(weights.shape()));
    const int64_t groups = node.integer("group", 1);

    const Expr y =
        node.expr(node.builder().convolution(x.value(), weights.value(), {readWindow(node, x, kernel), groups}));
    const std::optional<Expr> bias = node.findInput(2);
    return bias ? y + perChannel(*bias, y) : y;
}

Expr pool(Node& node, ir::Pool::Kind kind)
{
    const Expr x = node.input(0);
    requireRankAtLeast(x, firstSpatialAxis + 1);
    const ir::Window window = readWindow(node, x, node.attribute<Integers>("kernel_shape"));
    // With auto_pad, the specification's formulas give the same size in both modes.
    const bool ceilMode = node.flag("ceil_mode") && readAutoPad(node) == AutoPad::Explicit;
    return node.expr(node.builder().pool(x.value(), {kind, window, ceilMode}));
}

Outputs maxPool(Node& node)
{
    // It only orders the second output, which is refused if anything reads it.
    node.ignore("storage_order");
    return pool(node, ir::Pool::Kind::Max);
}

Outputs averagePool(Node& node)
{
    return pool(node, node.flag("count_include_pad") ? ir::Pool::Kind::AverageWithPadding : ir::Pool::Kind::Average);
}

Outputs matmul(Node& node)
{
    return node.input(0).matmul(node.input(1));
}

Expr transposedIf(bool condition, const Expr& x)
{
    if (!condition || x.rank() < 2)
        return x;
    std::vector<int> order = axesFrom(0, x.rank());
    std::iter_swap(order.rbegin(), order.rbegin() + 1);
    return x.transpose(order);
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
    const Expr product = transposedIf(node.flag("transA"), a).matmul(transposedIf(node.flag("transB"), b));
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

Outputs batchNormalization(Node& node)
{
    // Before opset 14, asking for the statistics is what selects training.
    if (node.flag("training_mode") || node.hasOutput(1))
        refuseTraining();
    node.ignore("momentum");
    const Expr x = node.input(0);
    const bool isPerChannel = node.flag("spatial", true);
    // Half precision would lose epsilon and small variances.
    const DType precise = x.dtype() == DType::F64 ? DType::F64 : DType::F32;
    const auto parameter = [&](int index) {
        const Expr values = node.input(index).cast(precise);
        return isPerChannel ? perChannel(values, x) : values;
    };

    const Expr scale = parameter(1) / (parameter(4) + node.real("epsilon", 1e-5f)).apply(ir::Op::Sqrt);
    const Expr shift = parameter(2) - parameter(3) * scale;
    requireBroadcastsTo(shift, x.shape());
    return x * scale.cast(x.dtype()) + shift.cast(x.dtype());
}

Outputs dropout(Node& node)
{
    if (node.findInput(2) && node.scalarInput(2) != 0)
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
        {"MatMul", {1, matmul}},
        {"MaxPool", {1, maxPool}},
    };
}

} // namespace xmclrt::import::onnx
