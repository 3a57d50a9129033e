#include "device/bindings.hpp"
#include "device/disk_cache.hpp"
#include "device/svm_driver.hpp"
#include "ir/fail.hpp"

#include <algorithm>
#include <map>
#include <mutex>

namespace xmclrt {
namespace {

class DriverContext final : public Context
{
public:
    DriverContext(cl_context context, cl_device_id device)
        : context_(context, true), clDevice_(device, true), device_(describe(clDevice_))
    {
        cl_int status = CL_SUCCESS;
        queue_ = cl::CommandQueue(context_, clDevice_, 0, &status);
        check(status, "clCreateCommandQueue");
    }

    const Device& device() const override { return device_; }
    cl_context handle() const override { return context_(); }
    cl_command_queue queue() override { return queue_(); }

    cl_program program(const std::string& source, const std::string& options) override
    {
        ProgramSlot& slot = slotFor(source, options);
        const std::lock_guard lock(slot.mutex);
        if (slot.program() == nullptr)
            slot.program = loadOrBuild(source, options);
        return slot.program();
    }

    const SvmCapabilities& svmCapabilities() override { return svm().capabilities; }
    const SvmFunctions& svmFunctions() override { return *svm().functions; }

private:
    /// Each has a lock of its own, so that different programs can build at the same time.
    struct ProgramSlot
    {
        std::mutex mutex;
        cl::Program program;
    };

    ProgramSlot& slotFor(const std::string& source, const std::string& options)
    {
        const std::lock_guard lock(programsMutex_);
        return programs_[{source, options}];
    }

    cl::Program loadOrBuild(const std::string& source, const std::string& options) const
    {
        std::string key;
        for (const std::string& part : {device_.name, device_.version, device_.driverVersion, device_.platformName,
                                        device_.platformVersion, options, source})
            key.append(part).push_back('\0');

        if (const std::optional<DiskCache::Bytes> binary = diskCache_.load(key))
        {
            cl_int status = CL_SUCCESS;
            cl::Program program(context_, {clDevice_}, {*binary}, nullptr, &status);
            if (status == CL_SUCCESS && program.build(clDevice_, options.c_str()) == CL_SUCCESS)
                return program;
        }
        cl::Program program = buildFromSource(source, options);
        diskCache_.store(key, binaryOf(program));
        return program;
    }

    cl::Program buildFromSource(const std::string& source, const std::string& options) const
    {
        cl_int status = CL_SUCCESS;
        cl::Program program(context_, source, false, &status);
        check(status, "clCreateProgramWithSource");
        status = program.build(clDevice_, options.c_str());
        if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BUILD_OPTIONS)
            fail(ErrorCode::DeviceFailure, "a program does not build on {} with the options '{}':\n{}", device_.name,
                 options, program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(clDevice_));
        check(status, "clBuildProgram");
        return program;
    }

    /// A program has a binary for each device of an adopted context, and all but ours are empty.
    static DiskCache::Bytes binaryOf(const cl::Program& program)
    {
        for (DiskCache::Bytes& binary : program.getInfo<CL_PROGRAM_BINARIES>())
            if (!binary.empty())
                return std::move(binary);
        return {};
    }

    const Svm& svm()
    {
        std::call_once(svmProbed_, [this] {
            svm_ = probeSvm(*this, cl::Platform(query<CL_DEVICE_PLATFORM>(clDevice_))(),
                            query<CL_DEVICE_EXTENSIONS>(clDevice_));
        });
        return svm_;
    }

    cl::Context context_;
    cl::Device clDevice_;
    Device device_;
    cl::CommandQueue queue_;

    DiskCache diskCache_{DiskCache::defaultFolder()};
    std::mutex programsMutex_;
    std::map<std::pair<std::string, std::string>, ProgramSlot> programs_;

    std::once_flag svmProbed_;
    Svm svm_;
};

} // namespace

std::shared_ptr<Context> Context::open(const Device& device)
{
    if (device.handle == nullptr)
        fail(ErrorCode::InvalidArgument, "the device has no handle: take one from listDevices() or selectDevice()");
    cl_int status = CL_SUCCESS;
    const cl::Context context(cl::Device(device.handle, true), nullptr, nullptr, nullptr, &status);
    check(status, "clCreateContext");
    return adopt(context(), device.handle);
}

std::shared_ptr<Context> Context::adopt(cl_context context, cl_device_id device)
{
    if (context == nullptr || device == nullptr)
        fail(ErrorCode::InvalidArgument, "cannot adopt a null OpenCL context or device");

    static std::mutex mutex;
    static std::vector<std::weak_ptr<Context>> known;
    const std::lock_guard lock(mutex);
    known.erase(std::remove_if(known.begin(), known.end(), [](const auto& entry) { return entry.expired(); }),
                known.end());
    for (const std::weak_ptr<Context>& entry : known)
        if (auto living = entry.lock(); living && living->handle() == context && living->device().handle == device)
            return living;

    auto adopted = std::make_shared<DriverContext>(context, device);
    known.push_back(adopted);
    return adopted;
}

} // namespace xmclrt
