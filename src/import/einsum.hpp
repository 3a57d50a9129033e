#pragma once

#include "import/expr.hpp"

#include <string>

namespace xmclrt::import {

/// As NumPy's einsum. There is at least one operand. They are contracted from left to right.
Expr einsum(const std::string& equation, const std::vector<Expr>& operands);

} // namespace xmclrt::import
