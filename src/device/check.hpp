#pragma once

#include <CL/cl.h>

namespace xmclrt {

/// Unless `status` is CL_SUCCESS, throws an Error that names it and `operation`, such as "clCreateKernel".
void check(cl_int status, const char* operation);

/// The same for a call that waits for the device, or for the status that a command ended with.
void checkExecution(cl_int status, const char* operation);

} // namespace xmclrt
