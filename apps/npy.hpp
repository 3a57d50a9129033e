#pragma once

#include "xmclrt/tensor.hpp"

#include <filesystem>

namespace xmcl_command {

/// Reads one of NumPy's .npy files: little-endian, in C order, of a type that the runtime has.
xmclrt::HostTensor readNpy(const std::filesystem::path& path);

void writeNpy(const std::filesystem::path& path, const xmclrt::HostTensor& tensor);

} // namespace xmcl_command
