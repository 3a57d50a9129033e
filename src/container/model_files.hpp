#pragma once

#include "container/sections.hpp"
#include "import/weight_files.hpp"
#include "xmclrt/package.hpp"

namespace xmclrt::container {

/// A model as its exporter wrote it, and whatever a .xmcl file kept with it.
struct ModelFiles
{
    std::vector<std::byte> model;
    import::WeightFiles weights;
    std::optional<PackageInfo> package{};
    ProgramBinaries binaries{};

    /// These check every byte of a .xmcl file.
    static ModelFiles read(const std::string& path);
    static ModelFiles read(std::vector<std::byte> bytes);
};

} // namespace xmclrt::container
