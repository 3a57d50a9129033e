#include "exec/programs.hpp"

#include "kernels/launch.hpp"

namespace xmclrt::exec {
namespace {

// A CPU can take a hundred times longer over a denormal number, and no network's answer depends on one.
constexpr const char* buildOptions = "-cl-std=CL1.2 -cl-denorms-are-zero -w";

} // namespace

KernelHandle makeKernel(Context& context, const std::string& source)
{
    cl_int status = CL_SUCCESS;
    KernelHandle kernel(clCreateKernel(context.program(source, buildOptions), kernels::entryPoint, &status));
    check(status, "clCreateKernel");
    return kernel;
}

} // namespace xmclrt::exec
