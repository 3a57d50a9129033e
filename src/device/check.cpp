#include "device/check.hpp"

#include "ir/fail.hpp"

namespace xmclrt {
namespace {

const char* statusName(cl_int status)
{
#define XMCL_NAME(constant)                                                                                            \
    case constant: return #constant

    switch (status)
    {
        XMCL_NAME(CL_DEVICE_NOT_FOUND);
        XMCL_NAME(CL_DEVICE_NOT_AVAILABLE);
        XMCL_NAME(CL_COMPILER_NOT_AVAILABLE);
        XMCL_NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE);
        XMCL_NAME(CL_OUT_OF_RESOURCES);
        XMCL_NAME(CL_OUT_OF_HOST_MEMORY);
        XMCL_NAME(CL_PROFILING_INFO_NOT_AVAILABLE);
        XMCL_NAME(CL_MEM_COPY_OVERLAP);
        XMCL_NAME(CL_BUILD_PROGRAM_FAILURE);
        XMCL_NAME(CL_MAP_FAILURE);
        XMCL_NAME(CL_MISALIGNED_SUB_BUFFER_OFFSET);
        XMCL_NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        XMCL_NAME(CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
        XMCL_NAME(CL_INVALID_VALUE);
        XMCL_NAME(CL_INVALID_DEVICE_TYPE);
        XMCL_NAME(CL_INVALID_PLATFORM);
        XMCL_NAME(CL_INVALID_DEVICE);
        XMCL_NAME(CL_INVALID_CONTEXT);
        XMCL_NAME(CL_INVALID_QUEUE_PROPERTIES);
        XMCL_NAME(CL_INVALID_COMMAND_QUEUE);
        XMCL_NAME(CL_INVALID_HOST_PTR);
        XMCL_NAME(CL_INVALID_MEM_OBJECT);
        XMCL_NAME(CL_INVALID_BINARY);
        XMCL_NAME(CL_INVALID_BUILD_OPTIONS);
        XMCL_NAME(CL_INVALID_PROGRAM);
        XMCL_NAME(CL_INVALID_PROGRAM_EXECUTABLE);
        XMCL_NAME(CL_INVALID_KERNEL_NAME);
        XMCL_NAME(CL_INVALID_KERNEL_DEFINITION);
        XMCL_NAME(CL_INVALID_KERNEL);
        XMCL_NAME(CL_INVALID_ARG_INDEX);
        XMCL_NAME(CL_INVALID_ARG_VALUE);
        XMCL_NAME(CL_INVALID_ARG_SIZE);
        XMCL_NAME(CL_INVALID_KERNEL_ARGS);
        XMCL_NAME(CL_INVALID_WORK_DIMENSION);
        XMCL_NAME(CL_INVALID_WORK_GROUP_SIZE);
        XMCL_NAME(CL_INVALID_WORK_ITEM_SIZE);
        XMCL_NAME(CL_INVALID_GLOBAL_OFFSET);
        XMCL_NAME(CL_INVALID_EVENT_WAIT_LIST);
        XMCL_NAME(CL_INVALID_EVENT);
        XMCL_NAME(CL_INVALID_OPERATION);
        XMCL_NAME(CL_INVALID_BUFFER_SIZE);
        XMCL_NAME(CL_INVALID_GLOBAL_WORK_SIZE);
        XMCL_NAME(CL_INVALID_PROPERTY);
    default: return "another status";
    }
#undef XMCL_NAME
}

ErrorCode codeOf(cl_int status)
{
    // NVIDIA's driver gives this after a kernel has touched memory that it does not own.
    constexpr cl_int illegalAccess = -9999;
    switch (status)
    {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_HOST_MEMORY:
    case CL_INVALID_BUFFER_SIZE: return ErrorCode::OutOfMemory;
    case CL_DEVICE_NOT_FOUND: return ErrorCode::NoDevice;
    case CL_DEVICE_NOT_AVAILABLE:
    case illegalAccess: return ErrorCode::DeviceLost;
    case CL_INVALID_OPERATION: return ErrorCode::InvalidOperation;
    case CL_MEM_COPY_OVERLAP: return ErrorCode::InvalidArgument;
    default: break;
    }
    const bool isInvalidSomething = status <= CL_INVALID_VALUE && status >= CL_INVALID_DEVICE_PARTITION_COUNT;
    return isInvalidSomething ? ErrorCode::InvalidArgument : ErrorCode::DeviceFailure;
}

const char* adviceFor(ErrorCode code)
{
    if (code == ErrorCode::OutOfMemory)
        return ": there is not enough memory; try a smaller input or batch";
    return code == ErrorCode::DeviceLost ? ": the device is lost; open a new context" : "";
}

[[noreturn]] void failAs(ErrorCode code, cl_int status, const char* operation)
{
    fail(code, "{} failed with {} ({}){}", operation, statusName(status), status, adviceFor(code));
}

} // namespace

void check(cl_int status, const char* operation)
{
    if (status != CL_SUCCESS)
        failAs(codeOf(status), status, operation);
}

void checkExecution(cl_int status, const char* operation)
{
    // These two are how drivers tell of a fault or a reset while work was running.
    if (status == CL_OUT_OF_RESOURCES || status == CL_INVALID_COMMAND_QUEUE)
        failAs(ErrorCode::DeviceLost, status, operation);
    check(status, operation);
}

} // namespace xmclrt
