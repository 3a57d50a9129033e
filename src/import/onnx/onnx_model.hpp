#pragma once

#include "import/weight_files.hpp"
#include "xmclrt/model.hpp"

namespace xmclrt::import::onnx {

std::shared_ptr<const Model> loadModel(std::vector<std::byte> bytes, const WeightFiles& weightFiles,
                                       const CustomOperators& customOperators);

} // namespace xmclrt::import::onnx
