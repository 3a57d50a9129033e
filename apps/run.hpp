#pragma once

#include <optional>
#include <string>
#include <vector>

namespace xmcl_command {

/// An empty string stands for an option that was not given.
struct RunOptions
{
    std::string model;
    std::vector<std::string> sources;
    std::string preset;
    /// For each source. Zero means all.
    int frames = 0;
    std::string json;
    std::string video;
    std::string labels;
    std::optional<float> score;
    std::optional<float> nms;
    std::string device;
    /// "fp32" or "fp16".
    std::string precision = "fp32";
    bool trustBinaries = false;
};

/// Throws to fail: main() prints the message and exits with status 1, or 2 for a UsageError.
void runCommand(const RunOptions& options);

} // namespace xmcl_command
