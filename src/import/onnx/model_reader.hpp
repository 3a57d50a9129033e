#pragma once

#include "import/onnx/proto.hpp"

namespace xmclrt::import::onnx {

/// Parses a whole file, which the result's tensors keep alive. Throws BadModel if it is damaged or is not ONNX.
ModelProto readModel(std::vector<std::byte> bytes);

} // namespace xmclrt::import::onnx
