#include "import/formulas.hpp"
#include "import/onnx/operators.hpp"
#include "import/operands.hpp"

namespace xmclrt::import::onnx {
namespace {

using ir::Op;

Outputs relu(Node& node)
{
    return node.input(0).apply(Op::Max, 0);
}

Outputs leakyRelu(Node& node)
{
    return import::leakyRelu(node.input(0), node.real("alpha", 0.01f));
}

Outputs parametricRelu(Node& node)
{
    const Expr x = node.input(0);
    const Expr slope = node.input(1);
    requireBroadcastsTo(slope, x.shape());
    return import::leakyRelu(x, slope);
}

std::optional<Expr> clipBound(Node& node, const std::string& name, int inputIndex)
{
    if (node.opset() >= 11)
    {
        const std::optional<Expr> bound = node.findInput(inputIndex);
        return bound ? std::optional(bound->reshape({})) : std::nullopt;
    }
    const std::optional<float> bound = node.findAttribute<float>(name);
    return bound ? std::optional(node.input(0).scalar(*bound)) : std::nullopt;
}

Outputs clip(Node& node)
{
    Expr x = node.input(0);
    if (const std::optional<Expr> low = clipBound(node, "min", 1))
        x = x.apply(Op::Max, *low);
    if (const std::optional<Expr> high = clipBound(node, "max", 2))
        x = x.apply(Op::Min, *high);
    return x;
}

Outputs hardSigmoid(Node& node)
{
    return clamp(node.input(0) * node.real("alpha", 0.2f) + node.real("beta", 0.5f), 0, 1);
}

Outputs hardSwish(Node& node)
{
    return import::hardSwish(node.input(0));
}

Outputs swish(Node& node)
{
    const Expr x = node.input(0);
    return x * (x * node.real("alpha", 1)).apply(Op::Sigmoid);
}

Outputs affine(Node& node)
{
    return node.input(0) * node.real("alpha", 1) + node.real("beta", 0);
}

Outputs scaledTanh(Node& node)
{
    return (node.input(0) * node.attribute<float>("beta")).apply(Op::Tanh) * node.attribute<float>("alpha");
}

Outputs elu(Node& node)
{
    return exponentialLinear(node.input(0), node.real("alpha", 1));
}

Outputs selu(Node& node)
{
    return exponentialLinear(node.input(0), node.real("alpha", 1.67326319f)) * node.real("gamma", 1.05070102f);
}

Outputs celu(Node& node)
{
    const Expr x = node.input(0);
    const float alpha = node.real("alpha", 1);
    return select(x < 0, ((x / alpha).apply(Op::Exp) - 1) * alpha, x);
}

Outputs thresholdedRelu(Node& node)
{
    const Expr x = node.input(0);
    return select(x.scalar(node.real("alpha", 1)) < x, x, x.scalar(0));
}

Outputs shrink(Node& node)
{
    const DType dtype = node.input(0).dtype();
    // The attributes may be fractions even where the input is whole.
    const Expr x = node.input(0).cast(atLeastSingle(dtype));
    const float bias = node.real("bias", 0);
    const float threshold = node.real("lambd", 0.5f);
    return select(x < -threshold, x + bias, select(x.scalar(threshold) < x, x - bias, x.scalar(0))).cast(dtype);
}

/// log(1 + exp(x)), in a form that does not overflow.
Expr softplusOf(const Expr& x)
{
    return x.apply(Op::Max, 0) + (x.apply(Op::Abs).apply(Op::Neg).apply(Op::Exp) + 1).apply(Op::Log);
}

Outputs softplus(Node& node)
{
    return softplusOf(node.input(0));
}

Outputs mish(Node& node)
{
    const Expr x = node.input(0);
    return x * softplusOf(x).apply(Op::Tanh);
}

Outputs softsign(Node& node)
{
    const Expr x = node.input(0);
    return x / (x.apply(Op::Abs) + 1);
}

Outputs gelu(Node& node)
{
    const bool approximate = node.choice<bool>("approximate", {{"none", false}, {"tanh", true}});
    return approximate ? tanhGelu(node.input(0)) : exactGelu(node.input(0));
}

} // namespace

OperatorTable activationOperators()
{
    return {
        {"Affine", {1, affine}},
        {"Celu", {12, celu}},
        {"Clip", {6, clip}},
        {"Elu", {6, elu}},
        {"Gelu", {20, gelu}},
        {"HardSigmoid", {6, hardSigmoid}},
        {"HardSwish", {14, hardSwish}},
        {"LeakyRelu", {6, leakyRelu}},
        {"Mish", {18, mish}},
        {"PRelu", {7, parametricRelu}},
        {"Relu", {6, relu}},
        {"ScaledTanh", {1, scaledTanh}},
        {"Selu", {6, selu}},
        {"Shrink", {9, shrink}},
        {"Sigmoid", {6, unary<Op::Sigmoid>}},
        {"Softplus", {1, softplus}},
        {"Softsign", {1, softsign}},
        {"Swish", {24, swish}},
        {"Tanh", {6, unary<Op::Tanh>}},
        {"ThresholdedRelu", {10, thresholdedRelu}},
    };
}

} // namespace xmclrt::import::onnx
