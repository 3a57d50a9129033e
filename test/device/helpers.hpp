#pragma once

#include "device/check.hpp"
#include "device/handles.hpp"
#include "xmclrt/buffer.hpp"
#include "xmclrt/error.hpp"

#include <gmock/gmock.h>

namespace xmclrt::device_test {

inline std::shared_ptr<Context> openContext()
{
    return Context::open(selectDevice(""));
}

/// Matches a function that throws an Error with this code and with `text` in its message.
inline auto failsWith(ErrorCode code, const std::string& text)
{
    using namespace testing;
    return Throws<Error>(AllOf(Property(&Error::code, code), Property(&Error::what, HasSubstr(text))));
}

inline constexpr const char* addSource =
    "kernel void add(global const int* from, global int* to) { to[get_global_id(0)] = from[get_global_id(0)] + N; }";

inline KernelHandle addKernel(Context& context, int amount)
{
    cl_int status = CL_SUCCESS;
    KernelHandle kernel(clCreateKernel(context.program(addSource, "-DN=" + std::to_string(amount)), "add", &status));
    check(status, "clCreateKernel");
    return kernel;
}

inline void launch(Context& context, const KernelHandle& kernel, std::size_t items)
{
    check(clEnqueueNDRangeKernel(context.queue(), kernel.get(), 1, nullptr, &items, nullptr, 0, nullptr, nullptr),
          "clEnqueueNDRangeKernel");
}

/// Adds `amount` to each int of `input`, on the device.
inline std::vector<int> addOnDevice(Context& context, const Buffer& input, int amount)
{
    const Buffer output(context, input.bytes());
    const KernelHandle kernel = addKernel(context, amount);
    const cl_mem arguments[] = {input.handle(), output.handle()};
    for (const cl_uint index : {0, 1})
        check(clSetKernelArg(kernel.get(), index, sizeof(cl_mem), &arguments[index]), "clSetKernelArg");
    std::vector<int> result(input.bytes() / sizeof(int));
    launch(context, kernel, result.size());
    readBuffer(context.queue(), output.handle(), 0, output.bytes(), result.data());
    return result;
}

} // namespace xmclrt::device_test
