#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <vector>

namespace xmclrt::import {

using SharedFile = std::shared_ptr<const std::vector<std::byte>>;

/// Gives the contents of a file that a model names for its weights, or throws.
using WeightFiles = std::function<SharedFile(const std::string& location)>;

/// Reads each file once. A model may come from anywhere, so it can name only files that lie under its own folder, or
/// under the folder that its path resolves to, as in a cache of links to blobs. The path is empty for a model that
/// came from no file.
WeightFiles weightFilesBeside(const std::filesystem::path& modelFile);

} // namespace xmclrt::import
