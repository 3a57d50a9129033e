#pragma once

#include "xmclrt/device.hpp"
#include "xmclrt/launch.hpp"
#include "xmclrt/svm.hpp"

#include <memory>

namespace xmclrt {

class Workspace;

/// One device in one OpenCL context, with the programs built for it. Safe to share between threads.
class Context
{
public:
    static std::shared_ptr<Context> open(const Device& device);
    /// Makes one OpenCL context over devices of one platform, and returns each device's side of it. They share buffers
    /// and a budget.
    static std::vector<std::shared_ptr<Context>> openTogether(const std::vector<Device>& devices);
    /// Retains the caller's context. While the result lives, the same pair of handles gives the same object.
    static std::shared_ptr<Context> adopt(cl_context context, cl_device_id device);

    virtual ~Context() = default;

    virtual const Device& device() const = 0;
    virtual cl_context handle() const = 0;
    /// An in-order queue for callers that have none of their own.
    virtual cl_command_queue queue() const = 0;

    /// Limits what xmcl allocates from now on. Zero means no limit.
    virtual void setMemoryBudget(std::size_t bytes) = 0;
    virtual std::size_t memoryInUse() const = 0;
    /// Counts the bytes as in use while the result lives. Throws if the budget does not allow them.
    virtual std::shared_ptr<void> reserveMemory(std::size_t bytes) const = 0;

    /// The workspace of the graphs that were given none. If it is null, each has its own.
    virtual void setWorkspace(std::shared_ptr<Workspace> workspace) = 0;
    virtual std::shared_ptr<Workspace> workspace() const = 0;

    using BinaryEdit = std::vector<std::byte> (*)(const std::vector<std::byte>& binary);
    /// Builds OpenCL C source, or takes it from this context's programs, trusted binaries or the cache on disk. The
    /// context owns it. `edit` changes the binary of a new build, and must be the same whenever the source is.
    virtual cl_program program(const std::string& source, const std::string& options, BinaryEdit edit = nullptr) = 0;
    virtual std::size_t programCount() const = 0;
    virtual ProgramBinaries programBinaries() const = 0;
    /// Lets program() use these for as long as the caller keeps them.
    virtual void trustBinaries(const std::shared_ptr<const ProgramBinaries>& binaries) = 0;

    /// Probed on the first call.
    virtual const SvmCapabilities& svmCapabilities() const = 0;
    virtual const SvmFunctions& svmFunctions() const = 0;
};

} // namespace xmclrt
