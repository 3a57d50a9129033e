#pragma once

#include "import/expr.hpp"
#include "xmclrt/custom_operator.hpp"

namespace xmclrt::import {

/// Adds a user's operator, and returns its results. `node` has only the attributes, and there is at least one input.
std::vector<Expr> applyCustom(const CustomOperator& custom, const std::vector<Expr>& inputs, OperatorNode node);

} // namespace xmclrt::import
