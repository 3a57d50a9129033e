#pragma once

#include "xmclrt/buffer.hpp"
#include "xmclrt/launch.hpp"
#include "xmclrt/queue.hpp"

#include <variant>

namespace xmclrt {

/// A user's OpenCL program, built for one context's device. Copies share it.
class Program
{
public:
    /// The source can use what opencl/user/arrays.cl defines.
    static Program fromSource(std::shared_ptr<Context> context, const std::string& source,
                              const CompilerOptions& options = {});
    static Program fromFile(std::shared_ptr<Context> context, const std::string& path,
                            const CompilerOptions& options = {});
    /// A binary is native code: pass only one that you trust.
    static Program fromBinary(std::shared_ptr<Context> context, const std::vector<std::byte>& binary);
    /// Retains a program that has been built for the context's device.
    static Program adopt(std::shared_ptr<Context> context, cl_program program);

    const std::shared_ptr<Context>& context() const { return context_; }
    cl_program handle() const { return program_.get(); }
    std::vector<std::byte> binary() const;

private:
    Program(std::shared_ptr<Context> context, cl_program program);

    std::shared_ptr<Context> context_;
    std::shared_ptr<_cl_program> program_;
};

/// A buffer is a __global pointer to its start, and a tensor is an XMCL_ARRAY.
using LaunchArgument = std::variant<cl_mem, DeviceTensor, ValueArgument, LocalArray>;

/// One kernel of a program. Copies share it, and any thread may launch it.
class Kernel
{
public:
    Kernel(Program program, const std::string& name);

    const Program& program() const { return program_; }
    cl_kernel handle() const;

    /// An empty `local` leaves the work-group's size to the driver.
    Future launch(const Queue& queue, const Range& global, const Range& local,
                  const std::vector<LaunchArgument>& arguments, Operands operands = {}) const;
    /// The same on a queue of the program's context, without a future.
    void enqueue(cl_command_queue queue, const Range& global, const Range& local,
                 const std::vector<LaunchArgument>& arguments) const;

private:
    struct State;

    void enqueue(Commands& commands, const Range& global, const Range& local,
                 const std::vector<LaunchArgument>& arguments) const;

    Program program_;
    std::shared_ptr<State> state_;
};

} // namespace xmclrt
