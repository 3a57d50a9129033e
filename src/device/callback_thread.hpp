#pragma once

#include <CL/cl.h>

#include <functional>

/// A driver's own callbacks must not block or call much of OpenCL. These run on one thread of ours, which may do both.
/// What is still waiting for the driver when the process ends is dropped.
namespace xmclrt {

void callSoon(std::function<void()> task);
void callWhenEnded(cl_event event, std::function<void()> task);
void callWhenDeleted(cl_mem buffer, std::function<void()> task);

} // namespace xmclrt
