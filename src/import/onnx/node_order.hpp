#pragma once

#include "import/onnx/proto.hpp"

namespace xmclrt::import::onnx {

/// Puts every node after those that it reads, and otherwise keeps the file's order.
/// Throws BadModel if a tensor is made twice, is never made, or depends on itself.
void sortNodes(ModelProto& model);

} // namespace xmclrt::import::onnx
