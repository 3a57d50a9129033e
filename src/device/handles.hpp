// Owners of OpenCL objects. They spare their users the slow compilation of <CL/opencl.hpp>.
#pragma once

#include "device/check.hpp"

#include <memory>

namespace xmclrt {

template <auto release>
struct Releaser
{
    template <typename Object>
    void operator()(Object* object) const
    {
        release(object);
    }
};

using EventHandle = std::unique_ptr<_cl_event, Releaser<clReleaseEvent>>;
using KernelHandle = std::unique_ptr<_cl_kernel, Releaser<clReleaseKernel>>;
using ProgramHandle = std::unique_ptr<_cl_program, Releaser<clReleaseProgram>>;
using QueueHandle = std::unique_ptr<_cl_command_queue, Releaser<clReleaseCommandQueue>>;

inline QueueHandle retain(cl_command_queue queue)
{
    check(clRetainCommandQueue(queue), "clRetainCommandQueue");
    return QueueHandle(queue);
}

/// A property of fixed size, as in property<cl_context>(clGetMemObjectInfo, buffer, CL_MEM_CONTEXT).
template <typename T, typename Object>
T property(cl_int(CL_API_CALL* getInfo)(Object, cl_uint, std::size_t, void*, std::size_t*), Object object, cl_uint name)
{
    T value{};
    // NOLINTNEXTLINE(bugprone-sizeof-expression): many properties are handles
    check(getInfo(object, name, sizeof value, &value, nullptr), "an OpenCL query");
    return value;
}

} // namespace xmclrt
