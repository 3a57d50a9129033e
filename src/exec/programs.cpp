#include "exec/programs.hpp"

#include "device/commands.hpp"
#include "device/hopper_ptx.hpp"
#include "device/user_source.hpp"
#include "ir/fail.hpp"

namespace xmclrt::exec {
namespace {

std::string buildOptions(const Context& context)
{
    // A CPU can take a hundred times longer over a denormal number, and no network's answer depends on one.
    const std::string options = "-cl-std=CL1.2 -cl-denorms-are-zero -w";
    // Otherwise an exact quotient may come out a little low, and then round down to the wrong integer.
    const bool canDivideExactly = (deviceInfo<cl_device_fp_config>(context, CL_DEVICE_SINGLE_FP_CONFIG) &
                                   CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
    return canDivideExactly ? options + " -cl-fp32-correctly-rounded-divide-sqrt" : options;
}

} // namespace

KernelHandle makeKernel(Context& context, const kernels::Launch& launch)
{
    std::string options = buildOptions(context);
    if (launch.mostRegisters > 0)
        options += fmt::format(" -cl-nv-maxrregcount={}", launch.mostRegisters);
    const Context::BinaryEdit edit = launch.isForHopper ? uncoverHopperPtx : nullptr;
    return createKernel(context.program(kernels::programOf(launch), options, edit), kernels::entryPoint);
}

KernelHandle makeCustomKernel(Context& context, const kernels::Launch& launch, const std::string& nodeName)
{
    std::size_t parameters = 0;
    for (const kernels::KernelArgument& argument : launch.arguments)
        parameters += std::holds_alternative<kernels::StorageArgument>(argument) ? 2 : 1;
    const ir::CustomKernel& custom = *launch.custom;
    return withSubject(fmt::format("node '{}'", nodeName), [&] {
        checkRanges(custom.launch.global, custom.launch.local);
        KernelHandle kernel = createKernel(buildUserSource(context, custom.source, custom.options), custom.name);
        checkParameterCount(kernel.get(), custom.name, parameters);
        return kernel;
    });
}

} // namespace xmclrt::exec
