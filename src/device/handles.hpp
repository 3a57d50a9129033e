#pragma once

#include <CL/cl.h>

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

/// Each owns one reference to an OpenCL object. They spare their users the slow compilation of <CL/opencl.hpp>.
using EventHandle = std::unique_ptr<_cl_event, Releaser<clReleaseEvent>>;
using KernelHandle = std::unique_ptr<_cl_kernel, Releaser<clReleaseKernel>>;
using QueueHandle = std::unique_ptr<_cl_command_queue, Releaser<clReleaseCommandQueue>>;

} // namespace xmclrt
