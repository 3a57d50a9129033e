#pragma once

#include <cstdint>

namespace xmclrt::ir {

/// All that the compiler knows about a device. The defaults describe a modest GPU.
struct DeviceTraits
{
    bool isCpu = false;
    int computeUnits = 16;
    int maxGroupSize = 256;
    int64_t localMemoryBytes = 32 << 10;
    int64_t maxAllocationBytes = int64_t{1} << 30;
    /// Where a buffer within another may start.
    int64_t baseAlignment = 512;
    /// Floats in one of a CPU's vector registers.
    int vectorWidth = 4;
    bool hasFp64 = false;
    /// The rest are set only after a probe.
    bool hasHalfArithmetic = false;
    /// An x86 CPU whose work-groups can wait for each other within a launch.
    bool hasCpuChains = false;
    /// x86's vpdpbusd, which adds four products of bytes to each lane.
    bool hasByteProducts = false;
    /// NVIDIA's mma.sync, ldmatrix and cp.async, and chains of steps in one launch.
    bool hasTensorCores = false;
    /// NVIDIA's fence.acquire, which lets a chain wait without emptying the first-level cache.
    bool hasAcquireFence = false;
    /// NVIDIA's wgmma, and local memory beyond `localMemoryBytes`.
    bool hasWarpGroups = false;

    /// What the device gets if its vendor's kernels fail their probes.
    DeviceTraits withoutVendorKernels() const
    {
        DeviceTraits plain = *this;
        plain.hasCpuChains = plain.hasByteProducts = plain.hasTensorCores = plain.hasAcquireFence =
            plain.hasWarpGroups = false;
        return plain;
    }
};

} // namespace xmclrt::ir
