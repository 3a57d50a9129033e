#include "device/check.hpp"
#include "ir/fail.hpp"
#include "xmclrt/device.hpp"

namespace xmclrt {

Buffer::Buffer(const Context& context, std::size_t bytes, cl_mem_flags flags, const void* data) : bytes_(bytes)
{
    // Some drivers accept any size, and fail only at the first use.
    if (bytes > context.device().maxAllocationBytes)
        fail(ErrorCode::OutOfMemory, "{} bytes are needed at once, but {} allocates at most {}", bytes,
             context.device().name, context.device().maxAllocationBytes);

    // OpenCL has no empty buffers.
    cl_int status = CL_SUCCESS;
    cl_mem memory = bytes == 0 ? clCreateBuffer(context.handle(), CL_MEM_READ_WRITE, 1, nullptr, &status)
                               : clCreateBuffer(context.handle(), flags, bytes, const_cast<void*>(data), &status);
    check(status, fmt::format("clCreateBuffer of {} bytes", bytes).c_str());
    memory_.reset(memory, clReleaseMemObject);
}

Buffer::Buffer(const Context& context, std::size_t bytes) : Buffer(context, bytes, CL_MEM_READ_WRITE, nullptr) {}

Buffer Buffer::copyOf(const Context& context, const void* data, std::size_t bytes)
{
    return {context, bytes, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, data};
}

Buffer Buffer::over(const Context& context, const void* data, std::size_t bytes)
{
    return {context, bytes, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, data};
}

void readBuffer(cl_command_queue queue, cl_mem buffer, std::size_t offset, std::size_t bytes, void* destination)
{
    if (bytes == 0)
        finish(queue);
    else
        check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, offset, bytes, destination, 0, nullptr, nullptr),
              "clEnqueueReadBuffer");
}

void writeBuffer(cl_command_queue queue, cl_mem buffer, std::size_t offset, std::size_t bytes, const void* source)
{
    if (bytes != 0)
        check(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, offset, bytes, source, 0, nullptr, nullptr),
              "clEnqueueWriteBuffer");
    // A blocking write promises only that the source may be reused.
    finish(queue);
}

void finish(cl_command_queue queue)
{
    check(clFinish(queue), "clFinish");
}

} // namespace xmclrt
