#include "passes/row_patterns.hpp"

#include "passes/byte_layers.hpp"
#include "passes/fuse.hpp"
#include "passes/rewriter.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace xmclrt::passes {
namespace {

using namespace ir;
using Replacement = std::optional<Value>;

/// The kernels keep a row in private memory.
constexpr int64_t longestNormalizedRow = 4096;
constexpr int64_t deepestHead = 128;

/// The other operand and the number, if the node applies this commutative operation to one.
std::optional<std::pair<Value, double>> matchNumber(const Rewriter& graph, const Node& node, Op op)
{
    for (std::size_t side = 0; isOp(node, op) && side < 2; ++side)
        if (const auto number = numberIn(graph, node.inputs[1 - side]);
            number && graph[node.inputs[side]].type == node.type)
            return std::pair(node.inputs[side], *number);
    return std::nullopt;
}

/// The one axis that the node takes the mean along.
std::optional<int> axisOfMean(const Node& node)
{
    const Reduce* reduce = node.as<Reduce>();
    if (reduce == nullptr || reduce->kind != Reduce::Kind::Mean || reduce->axes.size() != 1)
        return std::nullopt;
    return reduce->axes[0];
}

bool isSquareOf(const Rewriter& graph, const Node& node, Value value)
{
    return (isOp(node, Op::Mul) && node.inputs == std::vector{value, value}) ||
           (isOp(node, Op::Pow) && node.inputs[0] == value && numberIn(graph, node.inputs[1]) == 2.0);
}

/// x / sqrt(mean(x * x) + epsilon), where x may be y - mean(y).
Replacement joinNormalization(Rewriter& graph, const Node& node)
{
    const bool isProduct = isOp(node, Op::Mul) && isOp(graph[node.inputs[1]], Op::Div) &&
                           numberIn(graph, graph[node.inputs[1]].inputs[0]) == 1.0;
    if (!(isProduct || isOp(node, Op::Div)) || !isSingleOrHalf(node.type.dtype))
        return std::nullopt;
    const Value x = node.inputs[0];
    const Node& root = graph[isProduct ? graph[node.inputs[1]].inputs[1] : node.inputs[1]];
    const auto sum = isOp(root, Op::Sqrt) ? matchNumber(graph, graph[root.inputs[0]], Op::Add) : std::nullopt;
    const auto axis = sum ? axisOfMean(graph[sum->first]) : std::nullopt;
    if (!sum || !axis || !isSquareOf(graph, graph[graph[sum->first].inputs[0]], x) || graph[x].type != node.type ||
        root.type.rank() != node.type.rank() || node.type.shape[*axis] > longestNormalizedRow)
        return std::nullopt;

    const std::vector<Value>& terms = graph[x].inputs;
    const bool isCentred =
        isOp(graph[x], Op::Sub) && axisOfMean(graph[terms[1]]) == axis && graph[terms[1]].inputs[0] == terms[0];
    return graph.builder().add(Normalize{*axis, sum->second, isCentred}, {isCentred ? terms[0] : x}, node.type);
}

/// Looks through reshapes that only regroup the matrices, as batching leaves them. Empty if others read any of it.
std::optional<Value> ownMatrices(const Rewriter& graph, Value value)
{
    for (; graph.hasOneUse(value); value = graph[value].inputs[0])
    {
        if (!graph[value].is<Reshape>())
            return value;
        const Shape& to = graph[value].type.shape;
        const Shape& from = graph[graph[value].inputs[0]].type.shape;
        if (from.size() < 2 || !std::equal(to.end() - 2, to.end(), from.end() - 2))
            break;
    }
    return std::nullopt;
}

/// The other operand and the factor, if the node multiplies or divides by a number.
std::optional<std::pair<Value, double>> matchFactor(const Rewriter& graph, const Node& node)
{
    const std::optional<double> divisor = isOp(node, Op::Div) ? numberIn(graph, node.inputs[1]) : std::nullopt;
    if (divisor && graph[node.inputs[0]].type == node.type)
        return std::pair(node.inputs[0], 1 / *divisor);
    return matchNumber(graph, node, Op::Mul);
}

/// The value without the numbers that it was multiplied by, before or after its views. They join `scale`.
Value withoutFactors(Rewriter& graph, Value value, double& scale)
{
    std::vector<Value> views;
    for (;; value = matchFactor(graph, graph[value])->first)
    {
        for (; graph[value].is<View>() || graph[value].is<Reshape>(); value = graph[value].inputs[0])
            views.push_back(value);
        const auto factor = matchFactor(graph, graph[value]);
        if (!factor)
            break;
        scale *= factor->second;
    }
    for (auto view = views.rbegin(); view != views.rend(); ++view)
        value = graph.builder().add(graph[*view].primitive, {value}, graph[*view].type);
    return value;
}

/// What a softmax is taken of: a product, times a number, plus a bias.
struct Scores
{
    Value product = 0;
    double scale = 1;
    std::optional<Value> bias;
    Shape shapeWithBias;
};

std::optional<Scores> matchScores(const Rewriter& graph, Value value)
{
    Scores scores;
    std::optional<Value> next = ownMatrices(graph, value);
    if (next && isOp(graph[*next], Op::Add) && graph[graph[*next].inputs[0]].type == graph[*next].type)
    {
        scores.bias = graph[*next].inputs[1];
        scores.shapeWithBias = graph[*next].type.shape;
        next = ownMatrices(graph, graph[*next].inputs[0]);
    }
    if (const auto factor = next ? matchFactor(graph, graph[*next]) : std::nullopt)
    {
        scores.scale = factor->second;
        next = ownMatrices(graph, factor->first);
    }
    if (!next || !graph[*next].is<MatMul>())
        return std::nullopt;
    scores.product = *next;
    return scores;
}

Replacement joinAttention(Rewriter& graph, const Node& node)
{
    const auto weights =
        node.is<MatMul>() && isSingleOrHalf(node.type.dtype) ? ownMatrices(graph, node.inputs[0]) : std::nullopt;
    const Softmax* softmax = weights ? graph[*weights].as<Softmax>() : nullptr;
    if (!weights || softmax == nullptr || softmax->axis != graph[*weights].type.rank() - 1)
        return std::nullopt;
    std::optional<Scores> scores = matchScores(graph, graph[*weights].inputs[0]);
    if (!scores)
        return std::nullopt;

    const Node& product = graph[scores->product];
    const auto matrices = [&](int64_t rows, int64_t columns) {
        Shape shape(node.type.shape.begin(), node.type.shape.end() - 2);
        shape.insert(shape.end(), {rows, columns});
        return shape;
    };
    const int64_t queryCount = *(node.type.shape.end() - 2);
    const int64_t keyCount = product.type.shape.back();
    const int64_t keyDepth = graph[product.inputs[0]].type.shape.back();
    const int64_t valueDepth = node.type.shape.back();
    std::vector<Value> inputs{product.inputs[0], product.inputs[1], node.inputs[1]};
    const std::vector<Shape> shapes{matrices(queryCount, keyDepth), matrices(keyDepth, keyCount),
                                    matrices(keyCount, valueDepth)};
    const auto isNotBroadcast = [&](Value input, const Shape& shape) {
        return graph[input].type.elements() == elementCount(shape);
    };
    if (keyDepth % 8 != 0 || valueDepth % 8 != 0 || std::max(keyDepth, valueDepth) > deepestHead ||
        !std::equal(inputs.begin(), inputs.end(), shapes.begin(), isNotBroadcast))
        return std::nullopt;

    Builder& builder = graph.builder();
    for (std::size_t i = 0; i < inputs.size(); ++i)
        inputs[i] = builder.reshape(i < 2 ? withoutFactors(graph, inputs[i], scores->scale) : inputs[i], shapes[i]);
    std::vector<int> transposed(node.type.rank());
    std::iota(transposed.begin(), transposed.end(), 0);
    std::iter_swap(transposed.end() - 2, transposed.end() - 1);
    inputs[1] = builder.transpose(inputs[1], transposed);
    if (scores->bias)
        inputs.push_back(
            builder.reshape(builder.broadcast(*scores->bias, scores->shapeWithBias), matrices(queryCount, keyCount)));
    return builder.add(Attention{scores->scale}, std::move(inputs), node.type);
}

/// A large image's mean gives a GPU's work-groups too few outputs to share. The lines' means give them more.
Replacement reduceLinesFirst(Rewriter& graph, const Node& node)
{
    constexpr int64_t leastLength = 2048;
    constexpr int64_t mostOutputs = 16384;
    const Reduce* reduce = node.as<Reduce>();
    if (reduce == nullptr || reduce->axes.size() < 2 || !isSingleOrHalf(node.type.dtype) ||
        (reduce->kind != Reduce::Kind::Mean && reduce->kind != Reduce::Kind::Max) ||
        node.type.elements() > mostOutputs ||
        graph[node.inputs[0]].type.elements() < leastLength * node.type.elements())
        return std::nullopt;
    std::vector<int> rest = reduce->axes;
    std::sort(rest.begin(), rest.end());
    const Value lines = graph.builder().reduce(node.inputs[0], {reduce->kind, {rest.back()}});
    rest.pop_back();
    return graph.builder().reduce(lines, {reduce->kind, rest});
}

} // namespace

Graph joinRowPatterns(const Graph& graph, const Target& target)
{
    std::vector<Rewriter::Pattern> patterns{joinNormalization};
    if (!target.device.isCpu && target.pinsSizes)
        patterns.push_back(reduceLinesFirst);
    if (target.device.hasByteProducts)
        patterns.push_back(multiplyBytes);
    if (target.device.hasTensorCores)
        patterns.push_back(joinAttention);
    return Rewriter::rewrite(graph, std::move(patterns));
}

} // namespace xmclrt::passes
