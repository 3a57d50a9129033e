#pragma once

#include "device/check.hpp"
#include "device/handles.hpp"
#include "xmclrt/device.hpp"

namespace xmclrt::exec {

/// The one kernel of a generated program.
KernelHandle makeKernel(Context& context, const std::string& source);

template <typename T>
T deviceInfo(const Context& context, cl_device_info name)
{
    T value{};
    check(clGetDeviceInfo(context.device().handle, name, sizeof value, &value, nullptr), "clGetDeviceInfo");
    return value;
}

template <typename T>
void setArgument(cl_kernel kernel, cl_uint position, const T& value)
{
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a buffer is passed as its handle
    check(clSetKernelArg(kernel, position, sizeof(T), &value), "clSetKernelArg");
}

} // namespace xmclrt::exec
