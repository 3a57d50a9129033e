#include "import/onnx/fused_attention.hpp"

#include "import/formulas.hpp"
#include "import/onnx/attention.hpp"
#include "import/parts.hpp"

#include <limits>

namespace xmclrt::import::onnx {
namespace {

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

} // namespace

Expr attend(Node& node, const std::vector<Expr>& operands, const std::optional<Expr>& mask,
            const std::optional<Expr>& bias)
{
    const float scale = node.real("scale", 0);
    const float penalty = node.real("mask_filter_value", -10000);
    Expr scores = attentionScores(operands[0], operands[1], scale == 0 ? std::nullopt : std::optional(scale));
    scores = withBias(scores, bias);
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

Expr attendToProjection(Node& node, const Expr& projected, const std::optional<Expr>& mask,
                        const std::optional<Expr>& bias)
{
    for (const char* feature : {"do_rotary", "past_present_share_buffer"})
        if (node.flag(feature))
            fail(ErrorCode::Unsupported, "'{}' is not supported", feature);
    requireRank(projected, 3);
    const int64_t features = projected.shape()[2];
    const Integers widths = node.findAttribute<Integers>("qkv_hidden_sizes").value_or(Integers(3, features / 3));
    requireCount("qkv_hidden_sizes", widths.size(), 3);
    requireExtents("qkv_hidden_sizes", widths, 1);

    std::vector<Expr> operands = splitInto(widths, projected, 2);
    for (Expr& operand : operands)
        operand = splitHeads(operand, node.attribute<int64_t>("num_heads"));
    return attend(node, operands, mask, bias);
}

} // namespace xmclrt::import::onnx
