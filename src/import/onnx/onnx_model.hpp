#pragma once

#include "xmclrt/model.hpp"

namespace xmclrt::import::onnx {

std::shared_ptr<const Model> loadModel(std::vector<std::byte> bytes);

} // namespace xmclrt::import::onnx
