#pragma once

#include "import/onnx/external_data.hpp"
#include "import/onnx/wire.hpp"
#include "xmclrt/tensor.hpp"

#include <set>

namespace xmclrt::import::onnx {

struct NamedTensor
{
    std::string name;
    HostTensor tensor;
};

/// Reads a TensorProto that lies in `file`. Raw data stays in that file or an external one, and keeps it alive.
/// A tensor that the runtime cannot hold comes back without data, and the reason is added to `unsupported`.
NamedTensor readTensor(Message message, const SharedFile& file, const WeightFiles& weightFiles,
                       std::set<std::string>& unsupported);

} // namespace xmclrt::import::onnx
