#pragma once

#include "ir/schedule.hpp"

namespace xmclrt::exec {

/// Where each workspace storage lies in a few large blocks. Storages that no round of steps uses together may overlap.
struct ArenaPlan
{
    std::vector<std::size_t> blockBytes;
    /// By storage. Meaningless for those outside the workspace.
    std::vector<ir::WorkspacePlace> slots;
};

ArenaPlan planArena(const ir::Schedule& schedule, int64_t maxBlockBytes);

} // namespace xmclrt::exec
