// Normalisation by statistics of the input itself. They are taken in single precision at least.
#include "import/formulas.hpp"
#include "import/onnx/operators.hpp"
#include "import/onnx/type_attribute.hpp"
#include "import/operands.hpp"
#include "import/sums.hpp"
#include "ir/tensor_of.hpp"

namespace xmclrt::import::onnx {
namespace {

using ir::Op;
using Kind = ir::Reduce::Kind;

float readEpsilon(Node& node)
{
    return node.real("epsilon", 1e-5f);
}

Expr stashedInput(Node& node)
{
    const DType dtype = typeAttribute(node, "stash_type", DType::F32);
    if (!isFloat(dtype))
        fail(ErrorCode::BadModel, "'stash_type' cannot be {}", toString(dtype));
    return node.input(0).cast(atLeastSingle(dtype));
}

Expr preciseInput(Node& node)
{
    const Expr x = node.input(0);
    return x.cast(atLeastSingle(x.dtype()));
}

std::vector<int> trailingAxes(Node& node, const Expr& x)
{
    return axesFrom(resolveAxis(node.integer("axis", -1), x.rank()), x.rank());
}

Expr operandFor(Node& node, int index, const Expr& x)
{
    const Expr operand = node.input(index);
    requireBroadcastsTo(operand, x.shape());
    return operand;
}

Outputs layerNormalization(Node& node)
{
    const Expr x = stashedInput(node);
    const Standardized standard = standardize(x, trailingAxes(node, x), readEpsilon(node));
    Expr y = standard.values.cast(node.input(0).dtype()) * operandFor(node, 1, x);
    if (node.findInput(2))
        y = y + operandFor(node, 2, x);
    return std::vector{y, standard.mean, standard.inverseDeviation};
}

Outputs rmsNormalization(Node& node)
{
    const Expr x = stashedInput(node);
    const Expr scale = operandFor(node, 1, x);
    return (x * inverseRootMeanSquare(x, trailingAxes(node, x), readEpsilon(node))).cast(scale.dtype()) * scale;
}

/// Applies inputs 1 and 2, which have one element for each index along axis 1.
Expr scaleAndShift(Node& node, const Expr& x)
{
    return x.cast(node.input(0).dtype()) * perChannel(node.input(1), x) + perChannel(node.input(2), x);
}

Outputs instanceNormalization(Node& node)
{
    const Expr x = preciseInput(node);
    return scaleAndShift(node, standardize(x, axesFrom(2, x.rank()), readEpsilon(node)).values);
}

Outputs groupNormalization(Node& node)
{
    const bool scalesEachGroup = node.opset() < 21;
    const Expr x = scalesEachGroup ? preciseInput(node) : stashedInput(node);
    requireRankAtLeast(x, 2);
    const auto groups = node.attribute<int64_t>("num_groups");
    const int64_t channels = x.shape()[1];
    if (groups < 1 || channels % groups != 0)
        fail(ErrorCode::BadModel, "{} channels do not make {} equal groups", channels, groups);

    // Only splitting an axis keeps this a view, whatever the layout.
    Shape grouped = x.shape();
    grouped[1] = channels / groups;
    grouped.insert(grouped.begin() + 1, groups);
    const Expr y = standardize(x.reshape(grouped), axesFrom(2, x.rank() + 1), readEpsilon(node)).values;
    return scalesEachGroup ? scaleAndShift(node, y).reshape(x.shape()) : scaleAndShift(node, y.reshape(x.shape()));
}

Outputs lpNormalization(Node& node)
{
    const Expr x = preciseInput(node);
    const int axis = resolveAxis(node.integer("axis", -1), x.rank());
    const int64_t order = node.integer("p", 2);
    if (order != 1 && order != 2)
        fail(ErrorCode::BadModel, "'p' must be 1 or 2, not {}", order);
    const Expr norm =
        order == 1 ? x.apply(Op::Abs).reduce(Kind::Sum, {axis}) : (x * x).reduce(Kind::Sum, {axis}).apply(Op::Sqrt);
    return select(isZero(norm), x.scalar(0), x / norm).cast(node.input(0).dtype());
}

Outputs meanVarianceNormalization(Node& node)
{
    const Expr x = preciseInput(node);
    const Integers given = node.findAttribute<Integers>("axes").value_or(Integers{0, 2, 3});
    const std::vector<int> axes = given.empty() ? axesFrom(0, x.rank()) : resolveAxes(given, x.rank());
    const Expr centred = x - x.reduce(Kind::Mean, axes);
    const Expr deviation = (centred * centred).reduce(Kind::Mean, axes).apply(Op::Sqrt);
    return (centred / (deviation + node.real("epsilon", 1e-9f))).cast(node.input(0).dtype());
}

Outputs localResponseNormalization(Node& node)
{
    const Expr x = preciseInput(node);
    requireRankAtLeast(x, 2);
    const auto size = node.attribute<int64_t>("size");
    requireExtents("size", {size}, 1);
    const LocalResponse how{1, size, node.real("bias", 1), node.real("alpha", 1e-4f), node.real("beta", 0.75f)};
    return normalizeLocally(x, how).cast(node.input(0).dtype());
}

Outputs imageScaler(Node& node)
{
    const Expr x = node.input(0);
    const Expr bias = node.constant(ir::vectorOf(DType::F32, node.attribute<std::vector<float>>("bias")));
    return x * node.real("scale", 1) + perChannel(bias.cast(x.dtype()), x);
}

} // namespace

OperatorTable normalizationOperators()
{
    return {
        {"GroupNormalization", {18, groupNormalization}},
        {"ImageScaler", {1, imageScaler}},
        {"InstanceNormalization", {6, instanceNormalization}},
        {"LRN", {1, localResponseNormalization}},
        // ONNX Runtime's optimiser also writes it into models older than opset 17, which defined it.
        {"LayerNormalization", {1, layerNormalization}},
        {"LpNormalization", {1, lpNormalization}},
        {"MeanVarianceNormalization", {9, meanVarianceNormalization}},
        {"RMSNormalization", {23, rmsNormalization}},
        // ONNX Runtime's older name for the same.
        {"SimplifiedLayerNormalization", {1, rmsNormalization}},
    };
}

} // namespace xmclrt::import::onnx
