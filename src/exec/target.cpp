#include "exec/target.hpp"

#include "device/commands.hpp"
#include "exec/programs.hpp"
#include "kernels/spelling.hpp"
#include "xmclrt/error.hpp"

#include <CL/cl_ext.h>

#include <algorithm>
#include <climits>
#include <numeric>

namespace xmclrt::exec {
namespace {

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
    constexpr std::size_t warpSize = 32;
    Commands{context.queue()}.launch(kernel.get(), {warpSize}, {warpSize});
    readBuffer(context.queue(), results.handle(), 0, results.bytes(), sums.data());

    for (int64_t row = 0; row < side; ++row)
        if (sums[row] != std::accumulate(elements.begin() + row * side, elements.begin() + (row + 1) * side, 0.0))
            return false;
    return true;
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
    traits.hasTensorCores = device.extensions.find("cl_nv_device_attribute_query") != std::string::npos &&
                            deviceInfo<cl_uint>(context, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) >= 8;
    return traits;
}

ir::DeviceTraits traitsOf(Context& context)
{
    ir::DeviceTraits traits = claimedTraits(context);
    try
    {
        traits.hasTensorCores = traits.hasTensorCores && tensorCoresSumRows(context);
    }
    catch (const Error& error)
    {
        // No driver promises inline PTX. One that refuses it gets the portable kernels.
        if (error.code() == ErrorCode::OutOfMemory)
            throw;
        traits.hasTensorCores = false;
    }
    return traits;
}

ir::Target targetFor(const ir::DeviceTraits& device, Precision precision, bool pinsSizes)
{
    // A CPU would spend more on converting halves than it saved on moving them.
    return {device, precision == Precision::FP16 && !device.isCpu, pinsSizes};
}

} // namespace xmclrt::exec
