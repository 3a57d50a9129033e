#include "device/commands.hpp"

#include "ir/fail.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace xmclrt {
namespace {

cl_uint set(cl_kernel kernel, cl_uint position, std::size_t bytes, const void* value)
{
    if (const cl_int status = clSetKernelArg(kernel, position, bytes, value); status != CL_SUCCESS)
        check(status, fmt::format("clSetKernelArg of parameter {} ({} bytes)", position, bytes).c_str());
    return position + 1;
}

} // namespace

void Commands::launch(cl_kernel kernel, const Range& global, const Range& local, bool mayBeLast)
{
    if (std::find(global.begin(), global.end(), 0) != global.end())
        return;
    const bool isTimed = timing == Timing::Each || (timing == Timing::Ends && (events.empty() || mayBeLast));
    cl_event event = nullptr;
    check(clEnqueueNDRangeKernel(queue, kernel, static_cast<cl_uint>(global.size()), nullptr, global.data(),
                                 local.empty() ? nullptr : local.data(), 0, nullptr, isTimed ? &event : nullptr),
          "clEnqueueNDRangeKernel");
    if (isTimed)
        events.emplace_back(event);
}

void checkRanges(const Range& global, const Range& local)
{
    if (global.empty() || global.size() > 3)
        fail(ErrorCode::InvalidArgument, "a launch has 1 to 3 axes, not {}", global.size());
    const auto divides = [](std::size_t whole, std::size_t part) { return part > 0 && whole % part == 0; };
    if (!local.empty() && !std::equal(global.begin(), global.end(), local.begin(), local.end(), divides))
        fail(ErrorCode::InvalidArgument, "work-groups of {} do not divide a launch of {}", fmt::join(local, "x"),
             fmt::join(global, "x"));
}

KernelHandle createKernel(cl_program program, const std::string& name)
{
    cl_int status = CL_SUCCESS;
    KernelHandle kernel(clCreateKernel(program, name.c_str(), &status));
    if (status == CL_INVALID_KERNEL_NAME)
        fail(ErrorCode::InvalidArgument, "clCreateKernel failed: the program has no kernel named '{}'", name);
    check(status, "clCreateKernel");
    return kernel;
}

cl_uint setArgument(cl_kernel kernel, cl_uint position, const ValueArgument& value)
{
    return set(kernel, position, value.bytes.size(), value.bytes.data());
}

cl_uint setArgument(cl_kernel kernel, cl_uint position, const LocalArray& array)
{
    return set(kernel, position, array.bytes, nullptr);
}

cl_uint setArgument(cl_kernel kernel, cl_uint position, cl_mem buffer)
{
    return set(kernel, position, sizeof(cl_mem), &buffer);
}

cl_uint setArgument(cl_kernel kernel, cl_uint position, int32_t number)
{
    return set(kernel, position, sizeof number, &number);
}

cl_uint setPlace(cl_kernel kernel, cl_uint position, cl_mem buffer, std::size_t offset)
{
    const cl_ulong wideOffset = offset;
    return set(kernel, setArgument(kernel, position, buffer), sizeof wideOffset, &wideOffset);
}

EventHandle enqueueMarker(cl_command_queue queue)
{
    cl_event event = nullptr;
    check(clEnqueueMarkerWithWaitList(queue, 0, nullptr, &event), "clEnqueueMarkerWithWaitList");
    EventHandle marker(event);
    check(clFlush(queue), "clFlush");
    return marker;
}

void enqueueBarrier(cl_command_queue queue, const std::vector<cl_event>& events)
{
    check(clEnqueueBarrierWithWaitList(queue, static_cast<cl_uint>(events.size()),
                                       events.empty() ? nullptr : events.data(), nullptr),
          "clEnqueueBarrierWithWaitList");
}

QueueHandle createProfilingQueue(const Context& context)
{
    cl_int status = CL_SUCCESS;
    QueueHandle queue(
        clCreateCommandQueue(context.handle(), context.device().handle, CL_QUEUE_PROFILING_ENABLE, &status));
    check(status, "clCreateCommandQueue");
    return queue;
}

cl_ulong nanosecondsAt(cl_event event, cl_profiling_info moment)
{
    return property<cl_ulong>(clGetEventProfilingInfo, event, moment);
}

double secondsBetween(cl_ulong startNanoseconds, cl_ulong endNanoseconds)
{
    return endNanoseconds > startNanoseconds ? static_cast<double>(endNanoseconds - startNanoseconds) * 1e-9 : 0;
}

} // namespace xmclrt
