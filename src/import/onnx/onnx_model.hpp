#pragma once

#include "xmclrt/model.hpp"

#include <filesystem>

namespace xmclrt::import::onnx {

/// `file` is where the bytes came from, if anywhere; weights that are stored apart are looked for beside it.
std::shared_ptr<const Model> loadModel(std::vector<std::byte> bytes, const std::filesystem::path& file = {});

} // namespace xmclrt::import::onnx
