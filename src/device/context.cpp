#include "device/bindings.hpp"
#include "device/program_cache.hpp"
#include "device/svm_driver.hpp"
#include "ir/fail.hpp"

#include <algorithm>
#include <mutex>

namespace xmclrt {
namespace {

/// What xmcl has allocated in one OpenCL context.
struct MemoryAccount
{
    std::mutex mutex;
    std::size_t budget = 0;
    std::size_t used = 0;
};

class DriverContext final : public Context
{
public:
    DriverContext(cl_context context, cl_device_id device, std::shared_ptr<MemoryAccount> account)
        : context_(context, true), clDevice_(device, true), device_(describe(clDevice_)), account_(std::move(account))
    {
        cl_int status = CL_SUCCESS;
        queue_ = cl::CommandQueue(context_, clDevice_, 0, &status);
        check(status, "clCreateCommandQueue");
    }

    const Device& device() const override { return device_; }
    cl_context handle() const override { return context_(); }
    cl_command_queue queue() const override { return queue_(); }
    const std::shared_ptr<MemoryAccount>& account() const { return account_; }

    void setMemoryBudget(std::size_t bytes) override
    {
        const std::lock_guard lock(account_->mutex);
        account_->budget = bytes;
    }

    std::size_t memoryInUse() const override
    {
        const std::lock_guard lock(account_->mutex);
        return account_->used;
    }

    std::shared_ptr<void> reserveMemory(std::size_t bytes) const override
    {
        std::unique_lock lock(account_->mutex);
        if (account_->budget != 0 && account_->used + bytes > account_->budget)
            fail(ErrorCode::OutOfMemory, "{} more bytes are needed, but {} of the context's budget of {} are in use",
                 bytes, account_->used, account_->budget);
        account_->used += bytes;
        lock.unlock();
        return {account_.get(), [account = account_, bytes](void*) {
                    const std::lock_guard releasing(account->mutex);
                    account->used -= bytes;
                }};
    }

    void setWorkspace(std::shared_ptr<Workspace> workspace) override { std::atomic_store(&workspace_, workspace); }
    std::shared_ptr<Workspace> workspace() const override { return std::atomic_load(&workspace_); }

    cl_program program(const std::string& source, const std::string& options, BinaryEdit edit) override
    {
        return programs_.get(source, options, edit);
    }

    std::size_t programCount() const override { return programs_.size(); }
    ProgramBinaries programBinaries() const override { return programs_.binaries(); }
    void trustBinaries(const std::shared_ptr<const ProgramBinaries>& binaries) override { programs_.trust(binaries); }

    const SvmCapabilities& svmCapabilities() const override { return svm().capabilities; }
    const SvmFunctions& svmFunctions() const override { return *svm().functions; }

private:
    const Svm& svm() const
    {
        const std::lock_guard lock(svmMutex_);
        if (!svm_.functions)
            svm_ = probeSvm(*this);
        return svm_;
    }

    cl::Context context_;
    cl::Device clDevice_;
    Device device_;
    cl::CommandQueue queue_;
    std::shared_ptr<MemoryAccount> account_;
    std::shared_ptr<Workspace> workspace_;
    ProgramCache programs_{*this};

    mutable std::mutex svmMutex_;
    mutable Svm svm_;
};

} // namespace

std::shared_ptr<Context> Context::open(const Device& device)
{
    return openTogether({device}).front();
}

std::vector<std::shared_ptr<Context>> Context::openTogether(const std::vector<Device>& devices)
{
    if (devices.empty())
        fail(ErrorCode::InvalidArgument, "a context needs at least one device");
    std::vector<cl::Device> members;
    for (const Device& device : devices)
    {
        if (device.handle == nullptr)
            fail(ErrorCode::InvalidArgument, "a device has no handle: take one from the list of devices");
        if (device.platform != devices[0].platform)
            fail(ErrorCode::InvalidArgument, "{} and {} belong to different platforms, so they cannot share a context",
                 devices[0].name, device.name);
        members.emplace_back(device.handle, true);
    }
    cl_int status = CL_SUCCESS;
    const cl::Context context(members, nullptr, nullptr, nullptr, &status);
    check(status, "clCreateContext");

    std::vector<std::shared_ptr<Context>> sides;
    sides.reserve(devices.size());
    for (const Device& device : devices)
        sides.push_back(adopt(context(), device.handle));
    return sides;
}

std::shared_ptr<Context> Context::adopt(cl_context context, cl_device_id device)
{
    if (context == nullptr || device == nullptr)
        fail(ErrorCode::InvalidArgument, "cannot adopt a null OpenCL context or device");

    static std::mutex mutex;
    static std::vector<std::weak_ptr<DriverContext>> known;
    const std::lock_guard lock(mutex);
    known.erase(std::remove_if(known.begin(), known.end(), [](const auto& entry) { return entry.expired(); }),
                known.end());
    auto account = std::make_shared<MemoryAccount>();
    for (const auto& entry : known)
    {
        const std::shared_ptr<DriverContext> living = entry.lock();
        if (!living || living->handle() != context)
            continue;
        if (living->device().handle == device)
            return living;
        account = living->account();
    }

    auto adopted = std::make_shared<DriverContext>(context, device, std::move(account));
    known.push_back(adopted);
    return adopted;
}

} // namespace xmclrt
