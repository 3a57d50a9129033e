#pragma once

#include "xmclrt/model.hpp"

#include <string_view>

namespace xmclrt::import::tflite {

bool hasSignature(std::string_view file);

std::shared_ptr<const Model> loadModel(std::vector<std::byte> bytes, const CustomOperators& customOperators);

} // namespace xmclrt::import::tflite
