#include "exec/target.hpp"

#include "exec/probe.hpp"
#include "exec/programs.hpp"

#include <CL/cl_ext.h>

#include <algorithm>
#include <climits>
#include <cstdlib>

namespace xmclrt::exec {
namespace {

bool allowsVendorKernels()
{
    const char* portable = std::getenv("XMCL_PORTABLE");
    return portable == nullptr || std::string(portable).empty() || std::string(portable) == "0";
}

} // namespace

ir::DeviceTraits claimedTraits(const Context& context)
{
    const Device& device = context.device();
    ir::DeviceTraits traits;
    traits.isCpu = device.type == DeviceType::Cpu;
    traits.computeUnits = device.computeUnits;
    traits.maxGroupSize = static_cast<int>(device.maxGroupSize);
    traits.localMemoryBytes = static_cast<int64_t>(device.localMemoryBytes);
    traits.maxAllocationBytes = static_cast<int64_t>(device.maxAllocationBytes);
    traits.baseAlignment = deviceInfo<cl_uint>(context, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / CHAR_BIT;
    traits.vectorWidth =
        std::clamp(static_cast<int>(deviceInfo<cl_uint>(context, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT)), 4, 16);
    traits.hasFp64 = device.hasFp64;
#ifdef __x86_64__
    traits.hasCpuChains = traits.isCpu && allowsVendorKernels();
    // A probe of an instruction that the processor lacks would end the process.
    traits.hasByteProducts = traits.hasCpuChains && traits.vectorWidth == 16 && __builtin_cpu_supports("avx512vnni");
#endif
    const auto lists = [&](const char* extension) { return device.extensions.find(extension) != std::string::npos; };
    const bool isNvidia = lists("cl_nv_device_attribute_query");
    // NVIDIA's driver computes in halves without listing the extension.
    traits.hasHalfArithmetic = isNvidia || lists("cl_khr_fp16");
    if (isNvidia && allowsVendorKernels())
    {
        const auto generation = deviceInfo<cl_uint>(context, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV);
        traits.hasTensorCores = generation >= 8;
        traits.hasAcquireFence = generation >= 9;
        traits.hasWarpGroups = generation == 9;
    }
    return traits;
}

ir::DeviceTraits traitsOf(Context& context, Precision precision)
{
    ir::Target target = targetFor(claimedTraits(context), precision, true);
    ir::DeviceTraits& device = target.device;
    device.hasByteProducts = device.hasByteProducts && passesProbe(context, target, "cpu/gemm");
    device.hasCpuChains = device.hasByteProducts || (device.hasCpuChains && passesProbe(context, target, "cpu/gemm"));
    device.hasAcquireFence = device.hasAcquireFence && passesProbe(context, target, "nvidia/gemm/direct");
    device.hasTensorCores =
        device.hasAcquireFence || (device.hasTensorCores && passesProbe(context, target, "nvidia/gemm/direct"));
    device.hasWarpGroups = device.hasWarpGroups && device.hasTensorCores && target.storesHalves &&
                           passesProbe(context, target, "nvidia/gemm/wgmma");
    device.hasHalfArithmetic = device.hasHalfArithmetic && target.storesHalves && !device.hasTensorCores &&
                               passesProbe(context, target, "gpu/gemm/half");
    return device;
}

ir::Target targetFor(const ir::DeviceTraits& device, Precision precision, bool pinsSizes)
{
    // A CPU would spend more on converting halves than it saved on moving them.
    return {device, precision == Precision::FP16 && !device.isCpu, pinsSizes};
}

} // namespace xmclrt::exec
