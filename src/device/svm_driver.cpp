#include "device/svm_driver.hpp"

#include "device/check.hpp"
#include "device/version.hpp"
#include "ir/fail.hpp"
#include "xmclrt/buffer.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <mutex>
#include <numeric>
#include <optional>
#include <sstream>

namespace xmclrt {
namespace {

// The headers hide these at API level 1.2. OpenCL 2.0 and cl_amd_svm agree on the values and on the signatures.
constexpr cl_device_info deviceSvmCapabilities = 0x1053;
constexpr cl_mem_info memoryUsesSvmPointer = 0x1109;
constexpr cl_bitfield deviceCoarseGrainBuffer = 1 << 0;
constexpr cl_bitfield deviceFineGrainBuffer = 1 << 1;
constexpr cl_bitfield deviceFineGrainSystem = 1 << 2;
constexpr cl_bitfield deviceAtomics = 1 << 3;
constexpr cl_bitfield memoryFineGrain = 1 << 10;
constexpr cl_bitfield memoryAtomics = 1 << 11;

template <typename... Arguments>
using Enqueue = cl_int(CL_API_CALL*)(cl_command_queue, Arguments..., cl_uint, const cl_event*, cl_event*);

struct EntryPoints
{
    void*(CL_API_CALL* allocate)(cl_context, cl_bitfield, std::size_t, cl_uint) = nullptr;
    void(CL_API_CALL* free)(cl_context, void*) = nullptr;
    cl_int(CL_API_CALL* setKernelArgument)(cl_kernel, cl_uint, const void*) = nullptr;
    Enqueue<cl_bool, void*, const void*, std::size_t> copy = nullptr;
    Enqueue<void*, const void*, std::size_t, std::size_t> fill = nullptr;
    Enqueue<cl_bool, cl_map_flags, void*, std::size_t> map = nullptr;
    Enqueue<void*> unmap = nullptr;
};

/// Nothing unless `lookUp` finds every one.
template <typename LookUp>
std::optional<EntryPoints> loadEntryPoints(LookUp lookUp)
{
    const auto load = [&](auto& function, const std::string& name) {
        function = reinterpret_cast<std::remove_reference_t<decltype(function)>>(lookUp(name));
        return function != nullptr;
    };
    EntryPoints calls;
    if (load(calls.allocate, "clSVMAlloc") && load(calls.free, "clSVMFree") &&
        load(calls.setKernelArgument, "clSetKernelArgSVMPointer") && load(calls.copy, "clEnqueueSVMMemcpy") &&
        load(calls.fill, "clEnqueueSVMMemFill") && load(calls.map, "clEnqueueSVMMap") &&
        load(calls.unmap, "clEnqueueSVMUnmap"))
        return calls;
    return std::nullopt;
}

std::optional<EntryPoints> findEntryPoints(const Device& device)
{
    // A newer loader exports the calls even for a 1.2 driver, and would jump through an entry that is not there.
    if (std::min(parseVersion(device.version), parseVersion(device.platformVersion)) >= Version{2, 0})
        if (auto core = loadEntryPoints([](const std::string& name) { return dlsym(RTLD_DEFAULT, name.c_str()); }))
            return core;
    if (device.extensions.find("cl_amd_svm") == std::string::npos)
        return std::nullopt;
    return loadEntryPoints([&](const std::string& name) {
        return clGetExtensionFunctionAddressForPlatform(device.platform, (name + "AMD").c_str());
    });
}

cl_bitfield memoryFlags(SvmKind kind)
{
    return CL_MEM_READ_WRITE | (kind != SvmKind::CoarseGrain ? memoryFineGrain : 0) |
           (kind == SvmKind::FineGrainWithAtomics ? memoryAtomics : 0);
}

/// NVIDIA's clSVMAlloc fails while another thread is in clSVMFree.
std::unique_lock<std::mutex> lockAllocations()
{
    static auto* const mutex = new std::mutex;
    return std::unique_lock(*mutex);
}

class DriverSvmFunctions final : public SvmFunctions
{
public:
    DriverSvmFunctions(const Context& context, const std::optional<EntryPoints>& calls)
        : context_(context), calls_(calls)
    {
    }

    bool isValid() const override { return calls_.has_value(); }

    void* allocate(std::size_t bytes, SvmKind kind, unsigned alignment) const override
    {
        const auto lock = lockAllocations();
        void* memory = calls().allocate(context_.handle(), memoryFlags(kind), bytes, alignment);
        if (memory == nullptr)
            fail(ErrorCode::OutOfMemory,
                 "clSVMAlloc of {} bytes failed: check the size, the alignment, and that {} has this kind of SVM",
                 bytes, context_.device().name);
        return memory;
    }

    void free(void* memory) const override
    {
        const auto lock = lockAllocations();
        calls().free(context_.handle(), memory);
    }

    void setKernelArgument(cl_kernel kernel, unsigned index, const void* memory) const override
    {
        check(calls().setKernelArgument(kernel, index, memory), "clSetKernelArgSVMPointer");
    }

    void copy(cl_command_queue queue, void* destination, const void* source, std::size_t bytes) const override
    {
        check(calls().copy(queue, CL_TRUE, destination, source, bytes, 0, nullptr, nullptr), "clEnqueueSVMMemcpy");
    }

    void fill(cl_command_queue queue, void* memory, const void* pattern, std::size_t patternBytes,
              std::size_t bytes) const override
    {
        check(calls().fill(queue, memory, pattern, patternBytes, bytes, 0, nullptr, nullptr), "clEnqueueSVMMemFill");
        finish(queue);
    }

    void map(cl_command_queue queue, void* memory, std::size_t bytes, SvmAccess access) const override
    {
        check(calls().map(queue, CL_TRUE, mapFlags(access), memory, bytes, 0, nullptr, nullptr), "clEnqueueSVMMap");
    }

    void unmap(cl_command_queue queue, void* memory) const override
    {
        check(calls().unmap(queue, memory, 0, nullptr, nullptr), "clEnqueueSVMUnmap");
    }

private:
    const EntryPoints& calls() const
    {
        if (!calls_)
            fail(ErrorCode::Unsupported,
                 "{} has no shared virtual memory, which needs OpenCL 2.0 or cl_amd_svm: use an ordinary buffer",
                 context_.device().name);
        return *calls_;
    }

    const Context& context_;
    std::optional<EntryPoints> calls_;
};

/// Whether bytes written through a map reach the driver's side of a small allocation.
bool works(const SvmFunctions& svm, cl_command_queue queue, SvmKind kind)
{
    std::array<unsigned char, 64> written{};
    std::array<unsigned char, 64> seen{};
    std::iota(written.begin(), written.end(), 1);
    try
    {
        const std::shared_ptr<void> block(svm.allocate(written.size(), kind), [&](void* memory) { svm.free(memory); });
        svm.map(queue, block.get(), written.size(), SvmAccess::Overwrite);
        std::memcpy(block.get(), written.data(), written.size());
        svm.unmap(queue, block.get());
        svm.copy(queue, seen.data(), block.get(), seen.size());
    }
    catch (const Error&)
    {
        return false;
    }
    return seen == written;
}

/// The kinds that XMCL_SVM names, or all if it is not set.
SvmCapabilities allowedKinds()
{
    const char* mask = std::getenv("XMCL_SVM");
    if (mask == nullptr || *mask == '\0')
        return {true, true, true, true};
    SvmCapabilities allowed;
    const auto& kinds = SvmCapabilities::kinds();
    std::istringstream names(mask);
    for (std::string name; std::getline(names >> std::ws, name, ',');)
    {
        const auto kind = std::find_if(kinds.begin(), kinds.end(), [&](auto& known) { return known.first == name; });
        if (kind != kinds.end())
            allowed.*kind->second = true;
        else if (name != "none")
            fail(ErrorCode::InvalidArgument,
                 "XMCL_SVM names '{}'; set it to none, or to a list out of coarse_grain_buffer, fine_grain_buffer, "
                 "fine_grain_system and atomics",
                 name);
    }
    return allowed;
}

} // namespace

const std::vector<std::pair<std::string, bool SvmCapabilities::*>>& SvmCapabilities::kinds()
{
    static const std::vector<std::pair<std::string, bool SvmCapabilities::*>> all{
        {"coarse_grain_buffer", &SvmCapabilities::coarseGrainBuffer},
        {"fine_grain_buffer", &SvmCapabilities::fineGrainBuffer},
        {"fine_grain_system", &SvmCapabilities::fineGrainSystem},
        {"atomics", &SvmCapabilities::atomics}};
    return all;
}

Svm probeSvm(const Context& context)
{
    // An OpenCL 1.2 driver refuses the query, which leaves no claim.
    cl_bitfield claims = 0;
    clGetDeviceInfo(context.device().handle, deviceSvmCapabilities, sizeof claims, &claims, nullptr);
    const SvmCapabilities allowed = allowedKinds();
    claims &= (allowed.coarseGrainBuffer ? deviceCoarseGrainBuffer : 0) |
              (allowed.fineGrainBuffer ? deviceFineGrainBuffer : 0) |
              (allowed.fineGrainSystem ? deviceFineGrainSystem : 0) | (allowed.atomics ? deviceAtomics : 0);

    Svm svm;
    svm.functions =
        std::make_unique<DriverSvmFunctions>(context, claims != 0 ? findEntryPoints(context.device()) : std::nullopt);
    const auto confirm = [&](cl_bitfield claim, SvmKind trial) {
        return (claims & claim) != 0 && works(*svm.functions, context.queue(), trial);
    };
    svm.capabilities.coarseGrainBuffer = confirm(deviceCoarseGrainBuffer, SvmKind::CoarseGrain);
    svm.capabilities.fineGrainBuffer = confirm(deviceFineGrainBuffer, SvmKind::FineGrain);
    svm.capabilities.fineGrainSystem = confirm(deviceFineGrainSystem, SvmKind::FineGrain);
    svm.capabilities.atomics = confirm(deviceAtomics, SvmKind::FineGrainWithAtomics);
    return svm;
}

std::shared_ptr<void> allocateSvmBlock(const Context& context, std::size_t bytes, SvmKind kind)
{
    void* block = context.svmFunctions().allocate(bytes, kind);
    clRetainContext(context.handle());
    return {block, [handle = context.handle(), free = findEntryPoints(context.device()).value().free](void* freed) {
                const auto lock = lockAllocations();
                free(handle, freed);
                clReleaseContext(handle);
            }};
}

bool liesInSvm(cl_mem buffer)
{
    // A driver with only cl_amd_svm may refuse the query, and its buffers are then mapped like any other.
    cl_bool isSvm = CL_FALSE;
    clGetMemObjectInfo(buffer, memoryUsesSvmPointer, sizeof isSvm, &isSvm, nullptr);
    return isSvm == CL_TRUE;
}

cl_map_flags mapFlags(SvmAccess access)
{
    if (access == SvmAccess::Overwrite)
        return CL_MAP_WRITE_INVALIDATE_REGION;
    return access == SvmAccess::Read ? CL_MAP_READ : CL_MAP_READ | CL_MAP_WRITE;
}

} // namespace xmclrt
