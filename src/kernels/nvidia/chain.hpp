// Several steps in one launch: see opencl/nvidia/chain.cl.
#pragma once

#include "ir/schedule.hpp"
#include "kernels/launch.hpp"

#include <array>

namespace xmclrt::kernels {

/// A chain's own memory is an array of these. The first is for its start, and the others are for its rounds.
struct RoundRecord
{
    /// Each has a cache line to itself.
    std::array<uint64_t, 16> count;
    std::array<uint64_t, 16> nanosecondsAtEnd;
};

struct Link
{
    const Launch& launch;
    bool joinsRound = false;
};

/// Two work-groups of a chain share a compute unit: while one computes, the other can fetch its weights.
constexpr int chainRegisters = 128;

/// A step that fills the device many times over does better with a launch, and registers, of its own.
bool suitsChain(const Launch& launch, const ir::DeviceTraits& device);

/// What one chain has left for further steps.
class ChainRoom
{
public:
    bool takes(const Launch& launch, const std::vector<ir::Storage>& storages);

private:
    /// The compiler's time grows faster than a kernel's length.
    int steps_ = 192;
    /// The host holds them all at once.
    int64_t tableBytes_ = int64_t{256} << 20;
    /// NVIDIA takes 4 KB, some of which go to the workspace.
    int64_t argumentBytes_ = 3072;
};

/// `places` are by storage.
Launch chainOf(const std::vector<Link>& links, const std::vector<ir::Storage>& storages,
               const std::vector<ir::WorkspacePlace>& places, const ir::DeviceTraits& device);

} // namespace xmclrt::kernels
