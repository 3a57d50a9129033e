#pragma once

#include "device/handles.hpp"
#include "xmclrt/buffer.hpp"
#include "xmclrt/launch.hpp"

namespace xmclrt {

/// Where a piece of work goes, and the events that time it.
struct Commands
{
    enum class Timing
    {
        None,
        /// The first and the last command.
        Ends,
        Each
    };

    cl_command_queue queue = nullptr;
    Timing timing = Timing::None;
    std::vector<EventHandle> events{};

    /// A range without work-items enqueues nothing. `mayBeLast` says that no other launch is sure to follow.
    void launch(cl_kernel kernel, const Range& global, const Range& local, bool mayBeLast = true);
};

/// Throws unless a kernel can be launched over these ranges.
void checkRanges(const Range& global, const Range& local);

KernelHandle createKernel(cl_program program, const std::string& name);

/// Each sets the arguments from `position` on, and returns the next position.
cl_uint setArgument(cl_kernel kernel, cl_uint position, const ValueArgument& value);
cl_uint setArgument(cl_kernel kernel, cl_uint position, const LocalArray& array);
cl_uint setArgument(cl_kernel kernel, cl_uint position, cl_mem buffer);
cl_uint setArgument(cl_kernel kernel, cl_uint position, int32_t number);
/// A buffer and an offset in bytes.
cl_uint setPlace(cl_kernel kernel, cl_uint position, cl_mem buffer, std::size_t offset);

/// Stands for all that was enqueued so far. The queue is flushed, so another may wait for it.
EventHandle enqueueMarker(cl_command_queue queue);
void enqueueBarrier(cl_command_queue queue, const std::vector<cl_event>& events);

QueueHandle createProfilingQueue(const Context& context);
cl_ulong nanosecondsAt(cl_event event, cl_profiling_info moment);
/// Never negative.
double secondsBetween(cl_ulong startNanoseconds, cl_ulong endNanoseconds);

} // namespace xmclrt
