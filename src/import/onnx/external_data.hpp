#pragma once

#include "xmclrt/tensor.hpp"

#include <filesystem>
#include <map>

namespace xmclrt::import::onnx {

using SharedFile = std::shared_ptr<const std::vector<std::byte>>;

/// The files that hold a model's weights. A model may come from anywhere, so it can name only files that lie under
/// its own folder, or under the folder that its path resolves to, as in a cache of links to blobs.
class ExternalData
{
public:
    /// A tensor's "location", "offset" and "length".
    using Entries = std::map<std::string, std::string>;

    /// The path is empty for a model that came from no file.
    explicit ExternalData(std::filesystem::path modelFile) : modelFile_(std::move(modelFile)) {}

    /// Each file is read once, and its tensors keep it alive.
    HostTensor read(const TensorType& type, const Entries& entries);

private:
    std::filesystem::path resolve(const std::string& location) const;

    std::filesystem::path modelFile_;
    std::map<std::filesystem::path, SharedFile> files_;
};

} // namespace xmclrt::import::onnx
