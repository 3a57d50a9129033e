#pragma once

#include "import/onnx/wire.hpp"
#include "xmclrt/tensor.hpp"

#include <set>

namespace xmclrt::import::onnx {

using SharedFile = std::shared_ptr<const std::vector<std::byte>>;

struct NamedTensor
{
    std::string name;
    HostTensor tensor;
};

/// Reads a TensorProto that lies in `file`. Raw data stays there, and keeps the file alive.
/// A tensor that the runtime cannot hold comes back without data, and the reason is added to `unsupported`.
NamedTensor readTensor(Message message, const SharedFile& file, std::set<std::string>& unsupported);

} // namespace xmclrt::import::onnx
