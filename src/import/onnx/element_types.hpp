#pragma once

#include "xmclrt/tensor.hpp"

#include <optional>

namespace xmclrt::import::onnx {

/// The type for a TensorProto.DataType, if the runtime has one.
std::optional<DType> findElementType(int64_t code);

/// Names a type that findElementType() does not find, as in "element type bfloat16".
std::string describeElementType(int64_t code);

} // namespace xmclrt::import::onnx
