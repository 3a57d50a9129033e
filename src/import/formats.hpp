#pragma once

#include "import/weight_files.hpp"
#include "xmclrt/model.hpp"

namespace xmclrt::import {

/// Parses an ONNX or TFLite file, whichever it is.
std::shared_ptr<const Model> importModel(std::vector<std::byte> bytes, const WeightFiles& weightFiles,
                                         const CustomOperators& customOperators);

} // namespace xmclrt::import
