#pragma once

#include "import/weight_files.hpp"
#include "xmclrt/tensor.hpp"

#include <map>

namespace xmclrt::import::onnx {

/// A tensor's "location", "offset" and "length".
using ExternalEntries = std::map<std::string, std::string>;

/// The tensor keeps its file alive.
HostTensor readExternalTensor(const WeightFiles& files, const TensorType& type, const ExternalEntries& entries);

} // namespace xmclrt::import::onnx
