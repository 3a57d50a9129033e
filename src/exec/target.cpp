#include "exec/target.hpp"

#include "exec/programs.hpp"
#include "kernels/spelling.hpp"
#include "xmclrt/error.hpp"

#include <CL/cl_ext.h>

#include <algorithm>
#include <numeric>

namespace xmclrt::exec {
namespace {

constexpr cl_uint nvidiaVendorId = 0x10de;

bool tensorCoresSumRows(Context& context)
{
    constexpr int64_t side = 16;
    std::vector<double> elements(side * side);
    std::iota(elements.begin(), elements.end(), 0);
    const HostTensor halves = HostTensor::fromReals({DType::F16, {side, side}}, elements);
    const Buffer matrix = Buffer::copyOf(context, halves.data.get(), halves.type.bytes());
    std::vector<float> sums(side);
    const Buffer results(context, side * sizeof(float));

    const KernelHandle kernel =
        makeKernel(context, "#define LANES 1\n#define SCALAR float\n" +
                                kernels::sourceOf({"common/vectors.cl", "nvidia/ptx.cl", "nvidia/probe.cl"}));
    setArgument(kernel.get(), 0, matrix.handle());
    setArgument(kernel.get(), 1, results.handle());
    const std::size_t warpSize = 32;
    check(clEnqueueNDRangeKernel(context.queue(), kernel.get(), 1, nullptr, &warpSize, &warpSize, 0, nullptr, nullptr),
          "clEnqueueNDRangeKernel");
    readBuffer(context.queue(), results.handle(), 0, results.bytes(), sums.data());

    for (int64_t row = 0; row < side; ++row)
        if (sums[row] != std::accumulate(elements.begin() + row * side, elements.begin() + (row + 1) * side, 0.0))
            return false;
    return true;
}

bool hasTensorCores(Context& context)
{
    if (deviceInfo<cl_uint>(context, CL_DEVICE_VENDOR_ID) != nvidiaVendorId)
        return false;
    try
    {
        return deviceInfo<cl_uint>(context, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) >= 8 && tensorCoresSumRows(context);
    }
    catch (const Error&)
    {
        // No driver promises inline PTX. One that refuses it gets the portable kernels.
        return false;
    }
}

} // namespace

ir::DeviceTraits traitsOf(Context& context)
{
    ir::DeviceTraits traits;
    traits.isCpu = context.device().type == DeviceType::Cpu;
    traits.computeUnits = context.device().computeUnits;
    traits.maxGroupSize = static_cast<int>(deviceInfo<std::size_t>(context, CL_DEVICE_MAX_WORK_GROUP_SIZE));
    traits.localMemoryBytes = static_cast<int64_t>(deviceInfo<cl_ulong>(context, CL_DEVICE_LOCAL_MEM_SIZE));
    traits.maxAllocationBytes = static_cast<int64_t>(context.device().maxAllocationBytes);
    traits.vectorWidth =
        std::clamp(static_cast<int>(deviceInfo<cl_uint>(context, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT)), 4, 16);
    traits.hasFp64 = deviceInfo<cl_device_fp_config>(context, CL_DEVICE_DOUBLE_FP_CONFIG) != 0;
    traits.hasTensorCores = hasTensorCores(context);
    return traits;
}

ir::Target targetFor(const ir::DeviceTraits& device, Precision precision, bool pinsSizes)
{
    // A CPU would spend more on converting halves than it saved on moving them.
    return {device, precision == Precision::FP16 && !device.isCpu, pinsSizes};
}

} // namespace xmclrt::exec
