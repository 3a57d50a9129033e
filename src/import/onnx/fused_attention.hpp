// What the attention operators of ONNX Runtime's optimiser and quantiser share. The bias is added to the scores.
#pragma once

#include "import/onnx/node.hpp"

namespace xmclrt::import::onnx {

/// Takes the queries, keys and values, with their heads apart.
Expr attend(Node& node, const std::vector<Expr>& operands, const std::optional<Expr>& mask,
            const std::optional<Expr>& bias);

/// Takes them side by side, as [batch, tokens, features].
Expr attendToProjection(Node& node, const Expr& projected, const std::optional<Expr>& mask,
                        const std::optional<Expr>& bias = std::nullopt);

} // namespace xmclrt::import::onnx
