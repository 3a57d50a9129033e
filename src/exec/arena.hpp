#pragma once

#include "ir/schedule.hpp"

namespace xmclrt::exec {

/// Where each workspace storage lies in a few large blocks. Storages that no step uses together may overlap.
struct ArenaPlan
{
    struct Slot
    {
        std::size_t block = 0;
        std::size_t offset = 0;
    };
    std::vector<std::size_t> blockBytes;
    /// By storage. Meaningless for those outside the workspace.
    std::vector<Slot> slots;
};

ArenaPlan planArena(const ir::Schedule& schedule, int64_t maxBlockBytes);

} // namespace xmclrt::exec
