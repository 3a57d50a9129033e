// The fused operators that ONNX Runtime's optimiser writes.
#include "import/formulas.hpp"
#include "import/onnx/attention.hpp"
#include "import/onnx/fused_attention.hpp"
#include "import/onnx/operators.hpp"
#include "import/rearrangements.hpp"

namespace xmclrt::import::onnx {
namespace {

using ir::Op;

/// The activations that can be fused, with their attributes in the order that 'activation_params' has them.
const std::vector<std::string>& parametersOf(const std::string& activation)
{
    static const std::map<std::string, std::vector<std::string>> parameters{
        {"Clip", {"min", "max"}},
        {"Elu", {"alpha"}},
        {"HardSigmoid", {"alpha", "beta"}},
        {"HardSwish", {}},
        {"LeakyRelu", {"alpha"}},
        {"Relu", {}},
        {"Selu", {"alpha", "gamma"}},
        {"Sigmoid", {}},
        {"Softplus", {}},
        {"Softsign", {}},
        {"Tanh", {}},
        {"ThresholdedRelu", {"alpha"}},
    };
    const auto found = parameters.find(activation);
    if (found == parameters.end())
        fail(ErrorCode::Unsupported, "the activation '{}' is not supported", activation);
    return found->second;
}

/// A convolution lists its activation's parameters, and a matrix product has an attribute for each.
Expr activate(Node& node, const Expr& x)
{
    const std::optional<std::string> type = node.findAttribute<std::string>("activation");
    if (!type)
        return x;
    const std::vector<std::string>& names = parametersOf(*type);
    const auto listed = node.findAttribute<std::vector<float>>("activation_params");
    if (listed)
        requireCount("activation_params", listed->size(), names.size());
    NodeProto proto;
    for (std::size_t i = 0; i < names.size(); ++i)
        if (const std::optional<float> value =
                listed ? (*listed)[i] : node.findAttribute<float>("activation_" + names[i]))
            proto.attributes.emplace(names[i], *value);

    constexpr int lastOpsetWithClipAttributes = 10;
    Node activation(proto, lastOpsetWithClipAttributes, node.scope(), {x.value()});
    return translateAs(*type, activation);
}

Outputs fusedConvolution(Node& node)
{
    return activate(node, withBias(translateAs("Conv", node), node.findInput(3)));
}

Outputs fusedGemm(Node& node)
{
    return activate(node, translateAs("Gemm", node));
}

Expr matmulOperand(Node& node, int index, const std::string& letter)
{
    Expr x = node.input(index);
    if (node.flag("transBatch" + letter))
    {
        // The rows are the first axis, before those of the batch.
        requireRankAtLeast(x, 3);
        x = moveAxis(x, 0, x.rank() - 2);
    }
    return node.flag("trans" + letter) ? transposeMatrices(x) : x;
}

Outputs fusedMatmul(Node& node)
{
    const Expr left = matmulOperand(node, 0, "A");
    return left.matmul(matmulOperand(node, 1, "B")) * node.real("alpha", 1);
}

Outputs plainGelu(Node& node)
{
    return exactGelu(node.input(0));
}

template <Expr (*gelu)(const Expr&)>
Outputs biasedGelu(Node& node)
{
    return gelu(withBias(node.input(0), node.findInput(1)));
}

Outputs quickGelu(Node& node)
{
    const Expr x = node.input(0);
    return x * (x * node.real("alpha", 1.702f)).apply(Op::Sigmoid);
}

/// The sum that is normalised. The scale is input 2.
Expr withSkip(Node& node, int biasInput)
{
    const Expr x = node.input(0);
    requireRankAtLeast(x, 1);
    requireBroadcastsTo(node.input(2), x.shape());
    return withBias(withBias(x, node.findInput(biasInput)), node.input(1));
}

Outputs skipLayerNormalization(Node& node)
{
    const Expr sum = withSkip(node, 4);
    const Standardized standard =
        standardize(sum.cast(atLeastSingle(sum.dtype())), {sum.rank() - 1}, node.real("epsilon", 1e-12f));
    const Expr y = withBias(standard.values.cast(sum.dtype()) * node.input(2), node.findInput(3));
    return std::vector{y, standard.mean, standard.inverseDeviation, sum};
}

Outputs skipRmsNormalization(Node& node)
{
    const Expr sum = withSkip(node, 3);
    const Expr precise = sum.cast(atLeastSingle(sum.dtype()));
    const Expr inverse = inverseRootMeanSquare(precise, {sum.rank() - 1}, node.real("epsilon", 1e-12f));
    const Expr y = (precise * inverse).cast(sum.dtype()) * node.input(2);
    return std::vector{y, inverse.scalar(0).broadcast(inverse.shape()), inverse, sum};
}

Outputs projectedAttention(Node& node)
{
    const Expr projected = withBias(node.input(0).matmul(node.input(1)), node.findInput(2));
    return attendToProjection(node, projected, node.findInput(3), node.findInput(5));
}

Outputs multiHeadAttention(Node& node)
{
    const std::optional<Expr> biases = node.findInput(3);
    std::vector<Expr> operands;
    int64_t firstBias = 0;
    for (int index = 0; index < 3; ++index)
    {
        Expr x = node.input(index);
        if (x.rank() != 3)
            fail(ErrorCode::Unsupported, "an operand of shape {} is not supported", toString(x.shape()));
        const int64_t width = x.shape()[2];
        if (biases)
        {
            requireRank(*biases, 1);
            x = x + biases->slice(0, firstBias, width);
        }
        firstBias += width;
        operands.push_back(splitHeads(x, node.attribute<int64_t>("num_heads")));
    }
    return attend(node, operands, node.findInput(4), node.findInput(5));
}

} // namespace

OperatorTable microsoftOperators()
{
    return {
        {"com.microsoft.Attention", {1, projectedAttention}},
        {"com.microsoft.BiasGelu", {1, biasedGelu<exactGelu>}},
        {"com.microsoft.FastGelu", {1, biasedGelu<tanhGelu>}},
        {"com.microsoft.FusedConv", {1, fusedConvolution}},
        {"com.microsoft.FusedGemm", {1, fusedGemm}},
        {"com.microsoft.FusedMatMul", {1, fusedMatmul}},
        {"com.microsoft.Gelu", {1, plainGelu}},
        {"com.microsoft.MultiHeadAttention", {1, multiHeadAttention}},
        {"com.microsoft.QuickGelu", {1, quickGelu}},
        {"com.microsoft.SkipLayerNormalization", {1, skipLayerNormalization}},
        {"com.microsoft.SkipSimplifiedLayerNormalization", {1, skipRmsNormalization}},
    };
}

} // namespace xmclrt::import::onnx
