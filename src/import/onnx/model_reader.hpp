#pragma once

#include "import/onnx/proto.hpp"
#include "import/weight_files.hpp"

namespace xmclrt::import::onnx {

/// Parses a whole file, which the result's tensors keep alive. Throws BadModel if it is damaged or is not ONNX.
ModelProto readModel(std::vector<std::byte> bytes, const WeightFiles& weightFiles);

} // namespace xmclrt::import::onnx
