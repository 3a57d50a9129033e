// The steps that every form of attention is made of. They work on [batch, heads, tokens, features].
#pragma once

#include "import/expr.hpp"

namespace xmclrt::import::onnx {

/// From [batch, tokens, heads * features].
Expr splitHeads(const Expr& x, int64_t heads);
Expr mergeHeads(const Expr& x);

/// [batch, heads, queries, keys]. The scale is by default one over the root of the number of features.
Expr attentionScores(const Expr& queries, const Expr& keys, std::optional<float> scale);

/// A matrix product for each head, where consecutive heads of `left` may share one of `right`.
Expr productByHead(const Expr& left, const Expr& right);

/// For each of the scores, whether its key lies before the length that its batch item has in `lengths`.
Expr isWithinLength(const Expr& scores, const Expr& lengths);

} // namespace xmclrt::import::onnx
