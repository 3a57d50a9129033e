#pragma once

#include "import/onnx/proto.hpp"

#include <filesystem>

namespace xmclrt::import::onnx {

/// Parses a whole file, which the result's tensors keep alive. Throws BadModel if it is damaged or is not ONNX.
/// External data is looked for beside `file`, which is empty if the bytes came from no file.
ModelProto readModel(std::vector<std::byte> bytes, const std::filesystem::path& file);

} // namespace xmclrt::import::onnx
