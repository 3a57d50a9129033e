#pragma once

// Khronos's C++ bindings are slow to compile. Outside this folder, use handles.hpp.

#include "device/check.hpp"
#include "xmclrt/device.hpp"

#include <CL/opencl.hpp>

namespace xmclrt {

/// One of an OpenCL object's properties, such as query<CL_DEVICE_NAME>(device).
template <cl_uint name, typename Object>
auto query(const Object& object)
{
    cl_int status = CL_SUCCESS;
    auto value = object.template getInfo<name>(&status);
    check(status, "an OpenCL query");
    return value;
}

Device describe(const cl::Device& device);

} // namespace xmclrt
