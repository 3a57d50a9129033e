#pragma once

#include <cstddef>
#include <vector>

namespace xmclrt {

/// NVIDIA's program binaries are PTX text. This moves one to the target sm_90a, which no build option selects, and
/// uncovers the instructions that opencl/nvidia/hopper.cl has put in comments. No document promises that the driver
/// takes the result, so a probe must try it first. Throws if the binary is not PTX for sm_90.
std::vector<std::byte> uncoverHopperPtx(const std::vector<std::byte>& binary);

} // namespace xmclrt
