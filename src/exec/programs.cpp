#include "exec/programs.hpp"

#include "kernels/launch.hpp"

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

KernelHandle makeKernel(Context& context, const std::string& source)
{
    cl_int status = CL_SUCCESS;
    KernelHandle kernel(clCreateKernel(context.program(source, buildOptions(context)), kernels::entryPoint, &status));
    check(status, "clCreateKernel");
    return kernel;
}

} // namespace xmclrt::exec
