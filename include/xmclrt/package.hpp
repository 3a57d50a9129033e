// The .xmcl file: a model and all that is deployed with it. Model::fromFile and Model::fromBytes load one.
#pragma once

#include "xmclrt/graph.hpp"

namespace xmclrt {

struct PackageInfo
{
    int version = 0;
    /// The header's CRC-32. It covers each section's own, and so stands for the whole file.
    uint32_t crc = 0;
    ModelInfo model;
    /// Both are empty if it has no preset.
    std::string presetName;
    std::string presetJson;
    std::vector<std::byte> privateData;
    /// The devices and drivers that it has binaries for.
    std::vector<std::string> binaryDevices;
};

/// These read and check only the header, the preset and the private data.
PackageInfo readPackageInfo(const std::string& path);
PackageInfo readPackageInfo(const void* data, std::size_t bytes);

/// For a model from any other file, it has only `model`.
PackageInfo packageInfoOf(const Model& model);

/// Where a model comes from a .xmcl file, what is not given here is kept, but for its binaries.
struct PackageOptions
{
    std::string preset;
    std::optional<std::vector<std::byte>> privateData;

    /// If set, the programs that the model and the preset need on this device are stored. The rest says which.
    std::optional<Device> binariesFor;
    Precision precision = Precision::FP32;
    InputShapes shapes;
    CustomOperators operators;
};

/// Replaces `path` with a whole file or leaves it alone. Returns the CRC.
uint32_t writePackage(const std::string& modelPath, const std::string& path, const PackageOptions& options);

} // namespace xmclrt
