#pragma once

#include "device/handles.hpp"
#include "kernels/launch.hpp"
#include "xmclrt/context.hpp"

namespace xmclrt::exec {

/// The one kernel of a generated program.
KernelHandle makeKernel(Context& context, const kernels::Launch& launch);

/// Throws unless the user's kernel takes the launch's arguments.
KernelHandle makeCustomKernel(Context& context, const kernels::Launch& launch, const std::string& nodeName);

template <typename T>
T deviceInfo(const Context& context, cl_device_info name)
{
    return property<T>(clGetDeviceInfo, context.device().handle, name);
}

} // namespace xmclrt::exec
