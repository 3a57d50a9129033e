// The fused operators that ONNX Runtime's optimiser writes.
#include "import/formulas.hpp"
#include "import/onnx/attention.hpp"
#include "import/onnx/operators.hpp"
#include "import/operands.hpp"

#include <algorithm>
#include <limits>

namespace xmclrt::import::onnx {
namespace {

using ir::Op;

/// Translates the node as if it were another operator, whose attributes and inputs it shares.
Expr translateAs(const std::string& type, Node& node)
{
    return operators().at(type).translate(node).values.front();
}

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

Expr plusInput(const Expr& x, Node& node, int index)
{
    const std::optional<Expr> addend = node.findInput(index);
    if (!addend)
        return x;
    requireBroadcastsTo(*addend, x.shape());
    return x + *addend;
}

Outputs fusedConvolution(Node& node)
{
    return activate(node, plusInput(translateAs("Conv", node), node, 3));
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
        std::vector<int> order = axesFrom(0, x.rank());
        std::rotate(order.begin(), order.begin() + 1, order.end() - 1);
        x = x.transpose(order);
    }
    return node.flag("trans" + letter) && x.rank() > 1 ? swapAxes(x, x.rank() - 2, x.rank() - 1) : x;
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
    return gelu(plusInput(node.input(0), node, 1));
}

Outputs quickGelu(Node& node)
{
    const Expr x = node.input(0);
    return x * (x * node.real("alpha", 1.702f)).apply(Op::Sigmoid);
}

Outputs skipLayerNormalization(Node& node)
{
    const Expr x = node.input(0);
    requireRankAtLeast(x, 1);
    const Expr skip = node.input(1);
    const Expr scale = node.input(2);
    requireBroadcastsTo(skip, x.shape());
    requireBroadcastsTo(scale, x.shape());
    const Expr sum = plusInput(x, node, 4) + skip;
    const Standardized standard =
        standardize(sum.cast(atLeastSingle(x.dtype())), {x.rank() - 1}, node.real("epsilon", 1e-12f));
    const Expr y = plusInput(standard.values.cast(x.dtype()) * scale, node, 3);
    return std::vector{y, standard.mean, standard.inverseDeviation, sum};
}

/// The mask has a length for each batch item, a flag for each of its keys, or one for each query and key.
Expr isVisible(const Expr& scores, const Expr& mask)
{
    if (mask.rank() == 1)
        return isWithinLength(scores, mask);
    if (mask.rank() != 2 && mask.rank() != 3)
        fail(ErrorCode::Unsupported, "a mask of shape {} is not supported", toString(mask.shape()));
    Shape shape = mask.shape();
    shape.insert(shape.begin() + 1, scores.rank() - mask.rank(), 1);
    const Expr flags = mask.reshape(shape);
    requireBroadcastsTo(flags, scores.shape());
    return flags.scalar(0) < flags;
}

/// What the two attention operators do once they have their queries, keys and values apart by head.
Expr attend(Node& node, const std::vector<Expr>& operands, const std::optional<Expr>& mask)
{
    constexpr int biasInput = 5;
    const float scale = node.real("scale", 0);
    const float penalty = node.real("mask_filter_value", -10000);
    Expr scores = attentionScores(operands[0], operands[1], scale == 0 ? std::nullopt : std::optional(scale));
    scores = plusInput(scores, node, biasInput);
    if (mask)
        scores = select(isVisible(scores, *mask), scores, scores + penalty);
    if (node.flag("unidirectional"))
    {
        const Shape& shape = scores.shape();
        if (shape[2] != shape[3])
            fail(ErrorCode::Unsupported, "one-way attention of {} queries to {} keys is not supported", shape[2],
                 shape[3]);
        const Expr isPast = diagonalNumbers(node.builder(), shape[2], shape[3]) < 1;
        scores = select(isPast, scores, scores.scalar(-std::numeric_limits<double>::infinity()));
    }
    return mergeHeads(productByHead(scores.softmax(scores.rank() - 1), operands[2]));
}

Outputs projectedAttention(Node& node)
{
    for (const char* feature : {"do_rotary", "past_present_share_buffer"})
        if (node.flag(feature))
            fail(ErrorCode::Unsupported, "'{}' is not supported", feature);
    const Expr projected = plusInput(node.input(0).matmul(node.input(1)), node, 2);
    requireRank(projected, 3);
    const int64_t features = projected.shape()[2];
    const Integers widths = node.findAttribute<Integers>("qkv_hidden_sizes").value_or(Integers(3, features / 3));
    requireCount("qkv_hidden_sizes", widths.size(), 3);
    requireExtents("qkv_hidden_sizes", widths, 1);
    if (widths[0] + widths[1] + widths[2] != features)
        fail(ErrorCode::BadModel, "{} features do not make the queries, keys and values", features);

    std::vector<Expr> operands;
    int64_t first = 0;
    for (const int64_t width : widths)
    {
        operands.push_back(splitHeads(projected.slice(2, first, width), node.attribute<int64_t>("num_heads")));
        first += width;
    }
    return attend(node, operands, node.findInput(3));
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
    return attend(node, operands, node.findInput(4));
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
    };
}

} // namespace xmclrt::import::onnx
