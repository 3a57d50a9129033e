#pragma once

#include "import/onnx/node.hpp"

namespace xmclrt::import::onnx {

/// Gives all of a node's inputs and attributes to a user's operator.
std::vector<Expr> translateCustom(const CustomOperator& custom, const NodeProto& proto, Node& node);

} // namespace xmclrt::import::onnx
