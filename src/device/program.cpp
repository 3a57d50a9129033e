#include "xmclrt/program.hpp"

#include "device/commands.hpp"
#include "device/program_cache.hpp"
#include "device/tensor_layout.hpp"
#include "device/user_source.hpp"
#include "ir/custom_kernel.hpp"
#include "ir/fail.hpp"
#include "ir/files.hpp"

#include <algorithm>
#include <mutex>

namespace xmclrt {
namespace {

cl_uint setArgument(cl_kernel kernel, cl_uint position, const DeviceTensor& array)
{
    return setArgument(kernel, setPlace(kernel, position, array.buffer, array.offset),
                       ir::layoutArgument(array.type.shape, stridesOf(array)));
}

void checkMemory(const std::vector<LaunchArgument>& arguments, const Context& context)
{
    for (std::size_t i = 0; i < arguments.size(); ++i)
    {
        const std::string name = fmt::format("argument {}", i);
        if (const auto* buffer = std::get_if<cl_mem>(&arguments[i]))
            checkOwner(*buffer, context, name);
        else if (const auto* array = std::get_if<DeviceTensor>(&arguments[i]))
        {
            checkOwner(array->buffer, context, name);
            checkLayout(*array, name);
        }
    }
}

} // namespace

Program::Program(std::shared_ptr<Context> context, cl_program program) : context_(std::move(context))
{
    check(clRetainProgram(program), "clRetainProgram");
    program_ = ProgramHandle(program);
}

Program Program::fromSource(std::shared_ptr<Context> context, const std::string& source, const CompilerOptions& options)
{
    const cl_program program = buildUserSource(*context, source, options);
    return {std::move(context), program};
}

Program Program::fromFile(std::shared_ptr<Context> context, const std::string& path, const CompilerOptions& options)
{
    return withSubject(fmt::format("cannot build '{}'", path),
                       [&] { return fromSource(context, std::string(asText(readFile(path))), options); });
}

Program Program::fromBinary(std::shared_ptr<Context> context, const std::vector<std::byte>& binary)
{
    const ProgramHandle program = programFromBinary(*context, binary, "");
    return {std::move(context), program.get()};
}

Program Program::adopt(std::shared_ptr<Context> context, cl_program program)
{
    if (program == nullptr || property<cl_context>(clGetProgramInfo, program, CL_PROGRAM_CONTEXT) != context->handle())
        fail(ErrorCode::InvalidArgument, "the program is null, or belongs to another OpenCL context");
    cl_build_status status = CL_BUILD_NONE;
    clGetProgramBuildInfo(program, context->device().handle, CL_PROGRAM_BUILD_STATUS, sizeof status, &status, nullptr);
    if (status != CL_BUILD_SUCCESS)
        fail(ErrorCode::InvalidOperation, "the program has not been built for {}", context->device().name);
    return {std::move(context), program};
}

std::vector<std::byte> Program::binary() const
{
    return binaryOf(handle(), context_->device());
}

struct Kernel::State
{
    KernelHandle kernel;
    std::string name;
    /// Held from setting the arguments to the launch.
    std::mutex mutex{};
};

Kernel::Kernel(Program program, const std::string& name)
    : program_(std::move(program)), state_(new State{createKernel(program_.handle(), name), name})
{
}

cl_kernel Kernel::handle() const
{
    return state_->kernel.get();
}

Future Kernel::launch(const Queue& queue, const Range& global, const Range& local,
                      const std::vector<LaunchArgument>& arguments, Operands operands) const
{
    if (queue.context() != program_.context())
        fail(ErrorCode::InvalidArgument, "the kernel '{}' was built for another context or device than the queue's",
             state_->name);
    return queue.submit([&](Commands& commands) { enqueue(commands, global, local, arguments); }, std::move(operands));
}

void Kernel::enqueue(cl_command_queue queue, const Range& global, const Range& local,
                     const std::vector<LaunchArgument>& arguments) const
{
    Commands commands{queue};
    enqueue(commands, global, local, arguments);
}

void Kernel::enqueue(Commands& commands, const Range& global, const Range& local,
                     const std::vector<LaunchArgument>& arguments) const
{
    checkRanges(global, local);
    checkMemory(arguments, *program_.context());
    const auto isArray = [](const LaunchArgument& argument) { return std::holds_alternative<DeviceTensor>(argument); };
    checkParameterCount(handle(), state_->name,
                        arguments.size() + 2 * std::count_if(arguments.begin(), arguments.end(), isArray));
    const std::lock_guard lock(state_->mutex);
    cl_uint position = 0;
    for (const LaunchArgument& argument : arguments)
        position = std::visit([&](const auto& value) { return setArgument(handle(), position, value); }, argument);
    commands.launch(handle(), global, local);
}

} // namespace xmclrt
