// Several steps in one launch: see opencl/nvidia/chain.cl.
#pragma once

#include "ir/schedule.hpp"
#include "kernels/launch.hpp"

namespace xmclrt::kernels {

struct Link
{
    const Launch& launch;
    bool joinsRound = false;
};

/// A step that fills the device many times over does better with a launch, and registers, of its own.
bool suitsChain(const Launch& launch, const ir::DeviceTraits& device);

/// `places` are by storage.
Launch chainOf(const std::vector<Link>& links, const std::vector<ir::Storage>& storages,
               const std::vector<ir::WorkspacePlace>& places, const ir::DeviceTraits& device);

} // namespace xmclrt::kernels
