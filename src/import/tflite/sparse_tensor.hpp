#pragma once

#include "import/tflite/model_reader.hpp"

namespace xmclrt::import::tflite {

/// Expands the stored values of a sparse tensor to the whole shape.
HostTensor densify(const HostTensor& values, const Shape& shape, const schema::Sparsity& sparsity);

} // namespace xmclrt::import::tflite
