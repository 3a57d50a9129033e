#pragma once

#include <CL/cl.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace xmclrt {

enum class DeviceType
{
    Cpu,
    Gpu,
    Accelerator
};

struct Device
{
    cl_device_id handle = nullptr;
    DeviceType type = DeviceType::Cpu;
    std::string name;
    std::string vendor;
    std::string version;
    std::string driverVersion;
    std::string platformName;
    std::string platformVersion;
    int computeUnits = 0;
    uint64_t memoryBytes = 0;
    uint64_t maxAllocationBytes = 0;
    bool sharesHostMemory = false;
};

/// Every usable OpenCL device, in the loader's order. Empty on a machine with none.
std::vector<Device> listDevices();

/// `choice` is an index into listDevices(), "cpu", "gpu" or part of a name. Empty picks the best device.
Device selectDevice(const std::string& choice);

struct SvmCapabilities;
class SvmFunctions;

/// One device in one OpenCL context, with the programs built for it. Safe to share between threads.
class Context
{
public:
    static std::shared_ptr<Context> open(const Device& device);
    /// Retains the caller's context. While the result lives, the same pair of handles gives the same object.
    static std::shared_ptr<Context> adopt(cl_context context, cl_device_id device);

    virtual ~Context() = default;

    virtual const Device& device() const = 0;
    virtual cl_context handle() const = 0;
    /// An in-order queue for callers that have none of their own.
    virtual cl_command_queue queue() = 0;

    /// Builds OpenCL C source, or takes it from this context's programs or the cache on disk. The context owns it.
    virtual cl_program program(const std::string& source, const std::string& options) = 0;

    /// Probed on the first call.
    virtual const SvmCapabilities& svmCapabilities() = 0;
    virtual const SvmFunctions& svmFunctions() = 0;
};

/// Device memory. Copies share it.
class Buffer
{
public:
    Buffer() = default;
    /// A size of zero is allowed.
    Buffer(const Context& context, std::size_t bytes);
    /// Device memory that starts as a copy of `data`.
    static Buffer copyOf(const Context& context, const void* data, std::size_t bytes);
    /// Lets kernels read `data` where it lies. It must stay unchanged until they finish.
    static Buffer over(const Context& context, const void* data, std::size_t bytes);

    cl_mem handle() const { return memory_.get(); }
    std::size_t bytes() const { return bytes_; }

private:
    Buffer(const Context& context, std::size_t bytes, cl_mem_flags flags, const void* data);

    std::shared_ptr<_cl_mem> memory_;
    std::size_t bytes_ = 0;
};

/// These return when the transfer, and all that was enqueued before it, has finished.
void readBuffer(cl_command_queue queue, cl_mem buffer, std::size_t offset, std::size_t bytes, void* destination);
void writeBuffer(cl_command_queue queue, cl_mem buffer, std::size_t offset, std::size_t bytes, const void* source);
void finish(cl_command_queue queue);

} // namespace xmclrt
