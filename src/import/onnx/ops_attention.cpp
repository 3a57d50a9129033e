// Attention, and the operators that prepare its operands, masks and caches.
#include "import/formulas.hpp"
#include "import/onnx/attention.hpp"
#include "import/onnx/operators.hpp"
#include "import/onnx/type_attribute.hpp"
#include "import/operands.hpp"

#include <limits>

namespace xmclrt::import::onnx {
namespace {

using ir::Op;

constexpr double minusInfinity = -std::numeric_limits<double>::infinity();
constexpr int tokenAxis = 2;
constexpr int featureAxis = 3;

enum AttentionInput
{
    Queries,
    Keys,
    Values,
    Mask,
    PastKeys,
    PastValues,
    KeyCounts
};

/// An input of rank 4 has its heads apart already.
Expr headsOf(Node& node, int index, const std::string& countName)
{
    const Expr x = node.input(index);
    if (x.rank() == 3)
        return splitHeads(x, node.attribute<int64_t>(countName));
    requireRank(x, 4);
    if (const int64_t heads = node.integer(countName, 0); heads != 0 && heads != x.shape()[1])
        fail(ErrorCode::BadModel, "'{}' is {}, but the input has {} heads", countName, heads, x.shape()[1]);
    return x;
}

Expr withPast(Node& node, AttentionInput present, AttentionInput past)
{
    const Expr x = headsOf(node, present, "kv_num_heads");
    if (!node.findInput(PastKeys) && !node.findInput(PastValues))
        return x;
    return concat({node.input(past), x}, tokenAxis);
}

Expr biasWhere(const Expr& isAllowed, const Expr& scores)
{
    return select(isAllowed, scores.scalar(0), scores.scalar(minusInfinity));
}

/// A mask may leave out the last keys, which are then hidden.
Expr biasFromMask(const Expr& mask, const Expr& scores)
{
    requireRankAtLeast(mask, 1);
    Expr bias = mask.dtype() == DType::Bool ? biasWhere(mask, scores) : mask.cast(scores.dtype());
    Shape missing = mask.shape();
    missing.back() = scores.shape().back() - missing.back();
    if (missing.back() > 0)
        bias = concat({bias, scores.scalar(minusInfinity).broadcast(missing)}, mask.rank() - 1);
    requireBroadcastsTo(bias, scores.shape());
    return bias;
}

/// How many tokens each key lies after each query.
Expr keyDistances(Node& node, const Expr& scores)
{
    const Shape& shape = scores.shape();
    const Expr distances = diagonalNumbers(node.builder(), shape[2], shape[3]);
    if (const std::optional<Expr> past = node.findInput(PastKeys))
        return distances - static_cast<double>(past->shape()[tokenAxis]);
    if (const std::optional<Expr> counts = node.findInput(KeyCounts))
        return distances - (counts->cast(DType::I32).reshape({shape[0], 1, 1, 1}) - static_cast<double>(shape[2]));
    return distances;
}

std::optional<double> findWindowSide(Node& node, const std::string& name)
{
    constexpr int64_t unbounded = -1;
    const int64_t size = node.integer(name, unbounded);
    if (size < unbounded)
        fail(ErrorCode::BadModel, "'{}' cannot be {}", name, size);
    return size == unbounded ? std::nullopt : std::optional<double>(size);
}

/// What to add to the scores: minus infinity where a query may not see a key.
std::optional<Expr> findBias(Node& node, const Expr& scores)
{
    std::optional<Expr> bias;
    const auto add = [&](const Expr& term) { bias = bias ? *bias + term : term; };
    if (const std::optional<Expr> mask = node.findInput(Mask))
        add(biasFromMask(*mask, scores));
    if (const std::optional<Expr> counts = node.findInput(KeyCounts))
    {
        if (node.findInput(PastKeys))
            fail(ErrorCode::BadModel, "past keys and counts of keys cannot both be given");
        add(biasWhere(isWithinLength(scores, *counts), scores));
    }
    if (const std::optional<double> before = findWindowSide(node, "left_window_size"))
        add(biasWhere(isZero(keyDistances(node, scores) < -*before), scores));
    const std::optional<double> after = findWindowSide(node, "right_window_size");
    if (const bool isCausal = node.flag("is_causal"); isCausal || after)
        add(biasWhere(keyDistances(node, scores) < (isCausal ? 0 : *after) + 1, scores));
    return bias;
}

Outputs attention(Node& node)
{
    const Expr queries = headsOf(node, Queries, "q_num_heads");
    const Expr keys = withPast(node, Keys, PastKeys);
    const Expr values = withPast(node, Values, PastValues);

    const Expr scores = attentionScores(queries, keys, node.findAttribute<float>("scale"));
    const float cap = node.real("softcap", 0);
    const Expr capped = cap > 0 ? (scores / cap).apply(Op::Tanh) * cap : scores;
    const std::optional<Expr> bias = findBias(node, scores);
    const Expr biased = bias ? capped + *bias : capped;
    const DType precision = typeAttribute(node, "softmax_precision", scores.dtype());
    Expr weights = biased.cast(precision).softmax(scores.rank() - 1).cast(scores.dtype());
    if (bias)
    {
        const Expr seesNothing =
            bias->reduce(ir::Reduce::Kind::Max, {bias->rank() - 1}).apply(Op::Equal, minusInfinity);
        weights = select(seesNothing, weights.scalar(0), weights);
    }
    const Expr y = productByHead(weights, values.cast(weights.dtype()));

    const std::vector<Expr> stages{scores, capped, biased, weights};
    const int64_t stage = node.integer("qk_matmul_output_mode", 0);
    if (stage < 0 || stage >= static_cast<int64_t>(stages.size()))
        fail(ErrorCode::Unsupported, "qk_matmul_output_mode {} is not supported", stage);
    return std::vector{node.input(Queries).rank() == 3 ? mergeHeads(y) : y, keys, values, stages[stage]};
}

/// The cosines or sines in an input, shaped to broadcast over the heads of `half`.
Expr rotationFactors(Node& node, int index, const Expr& half)
{
    const std::optional<Expr> positions = node.findInput(3);
    const Expr table = positions ? node.input(index).gather(*positions, 0) : node.input(index);
    requireRank(table, 3);
    const Expr factors = table.reshape({table.shape()[0], 1, table.shape()[1], table.shape()[2]});
    requireBroadcastsTo(factors, half.shape());
    return factors;
}

Expr interleave(const Expr& even, const Expr& odd)
{
    Shape column = even.shape();
    column.push_back(1);
    Shape joined = even.shape();
    joined.back() *= 2;
    return concat({even.reshape(column), odd.reshape(column)}, even.rank()).reshape(joined);
}

Outputs rotaryEmbedding(Node& node)
{
    const Expr x = headsOf(node, 0, "num_heads");
    const int64_t features = x.shape()[featureAxis];
    const int64_t given = node.integer("rotary_embedding_dim", 0);
    const int64_t rotated = given == 0 ? features : given;
    if (rotated < 0 || rotated > features || rotated % 2 != 0)
        fail(ErrorCode::BadModel, "cannot rotate {} of {} features in pairs", rotated, features);

    const bool isInterleaved = node.flag("interleaved");
    const int64_t pairs = rotated / 2;
    const int64_t step = isInterleaved ? 2 : 1;
    const Expr first = x.slice(featureAxis, 0, pairs, step);
    const Expr second = x.slice(featureAxis, isInterleaved ? 1 : pairs, pairs, step);
    const Expr cosines = rotationFactors(node, 1, first);
    const Expr sines = rotationFactors(node, 2, first);
    const Expr real = first * cosines - second * sines;
    const Expr imaginary = first * sines + second * cosines;

    std::vector<Expr> parts = isInterleaved ? std::vector{interleave(real, imaginary)} : std::vector{real, imaginary};
    parts.push_back(x.slice(featureAxis, rotated, features - rotated));
    const Expr y = concat(parts, featureAxis);
    return node.input(0).rank() == 3 ? mergeHeads(y) : y;
}

Outputs triangle(Node& node)
{
    const Expr x = node.input(0);
    requireRankAtLeast(x, 2);
    const Expr diagonals = diagonalNumbers(node.builder(), x.shape()[x.rank() - 2], x.shape().back());
    const std::optional<Expr> given = node.findInput(1);
    const Expr edge = given ? clamp(given->reshape({}), INT32_MIN, INT32_MAX).cast(DType::I32) : diagonals.scalar(0);
    return select(node.flag("upper", true) ? diagonals < edge : edge < diagonals, x.scalar(0), x);
}

Outputs tensorScatter(Node& node)
{
    const Expr cache = node.input(0);
    const Expr update = node.input(1);
    const int axis = resolveAxis(node.integer("axis", -2), cache.rank());
    if (axis == 0)
        fail(ErrorCode::BadModel, "the axis cannot be that of the batch");
    requireRank(update, cache.rank());
    const int64_t room = cache.shape()[axis];
    if (withoutAxes(update.shape(), {axis}) != withoutAxes(cache.shape(), {axis}) || update.shape()[axis] > room)
        fail(ErrorCode::BadModel, "an update of shape {} does not fit a cache of shape {}", toString(update.shape()),
             toString(cache.shape()));

    Expr positions = coordinates(node.builder(), update.shape(), axis).cast(DType::I64);
    if (const std::optional<Expr> starts = node.findInput(2))
    {
        Shape alongBatch(cache.rank(), 1);
        alongBatch[0] = cache.shape()[0];
        positions = positions + starts->reshape(alongBatch);
    }
    if (node.choice<bool>("mode", {{"linear", false}, {"circular", true}}))
        positions = positions.apply(Op::Remainder, static_cast<double>(room));
    return cache.scatter(positions.broadcast(update.shape()), update, {axis, std::nullopt});
}

} // namespace

OperatorTable attentionOperators()
{
    return {
        {"Attention", {23, attention}},         {"RotaryEmbedding", {23, rotaryEmbedding}},
        {"TensorScatter", {24, tensorScatter}}, {"Trilu", {14, triangle}},
        {"com.microsoft.Trilu", {1, triangle}},
    };
}

} // namespace xmclrt::import::onnx
