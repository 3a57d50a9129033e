#include "layer.hpp"

#include "hooks.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <mutex>
#include <string>

namespace xmcl_test::layer {
namespace {

std::mutex countersMutex;
Counters totals;
std::atomic<bool> isPosing = false;
std::atomic<PosedSvm> posedSvm = PosedSvm::None;
std::atomic<cl_int> failedStatus = CL_COMPLETE;

bool posesWithAmdSvm()
{
    return isPosing && posedSvm != PosedSvm::None;
}

void add(int64_t Counters::*counter, size_t amount = 1)
{
    const std::lock_guard lock(countersMutex);
    totals.*counter += static_cast<int64_t>(amount);
}

void countUpload(size_t bytes)
{
    add(&Counters::uploads);
    add(&Counters::uploadedBytes, bytes);
}

void countMap(cl_map_flags flags, size_t bytes)
{
    add(&Counters::readOrMappedBytes, bytes);
    if ((flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)) != 0)
        countUpload(bytes);
}

size_t volume(const size_t* region)
{
    return region[0] * region[1] * region[2];
}

/// Makes a dispatch table's `entry` add one to `counter`.
template <auto entry, auto counter>
void countCalls()
{
    hooks.*entry = [](auto... arguments) {
        add(counter);
        return (next->*entry)(arguments...);
    };
}

void hookTransfers()
{
    hooks.clEnqueueWriteBuffer = [](auto queue, auto buffer, auto blocks, auto offset, size_t bytes, auto... rest) {
        countUpload(bytes);
        add(&Counters::transfers);
        return next->clEnqueueWriteBuffer(queue, buffer, blocks, offset, bytes, rest...);
    };
    hooks.clEnqueueWriteBufferRect = [](auto queue, auto buffer, auto blocks, auto origin, auto hostOrigin,
                                        const size_t* region, auto... rest) {
        countUpload(volume(region));
        add(&Counters::transfers);
        return next->clEnqueueWriteBufferRect(queue, buffer, blocks, origin, hostOrigin, region, rest...);
    };
    hooks.clEnqueueReadBuffer = [](auto queue, auto buffer, auto blocks, auto offset, size_t bytes, auto... rest) {
        add(&Counters::readOrMappedBytes, bytes);
        add(&Counters::transfers);
        return next->clEnqueueReadBuffer(queue, buffer, blocks, offset, bytes, rest...);
    };
    hooks.clEnqueueReadBufferRect = [](auto queue, auto buffer, auto blocks, auto origin, auto hostOrigin,
                                       const size_t* region, auto... rest) {
        add(&Counters::readOrMappedBytes, volume(region));
        add(&Counters::transfers);
        return next->clEnqueueReadBufferRect(queue, buffer, blocks, origin, hostOrigin, region, rest...);
    };
    hooks.clEnqueueMapBuffer = [](auto queue, auto buffer, auto blocks, cl_map_flags flags, auto offset, size_t bytes,
                                  auto... rest) {
        countMap(flags, bytes);
        return next->clEnqueueMapBuffer(queue, buffer, blocks, flags, offset, bytes, rest...);
    };
    hooks.clEnqueueSVMMap = [](auto queue, auto blocks, cl_map_flags flags, auto memory, size_t bytes, auto... rest) {
        countMap(flags, bytes);
        return next->clEnqueueSVMMap(queue, blocks, flags, memory, bytes, rest...);
    };
}

void hookAllocations()
{
    hooks.clCreateBuffer = [](auto context, cl_mem_flags flags, size_t bytes, auto... rest) {
        add(&Counters::allocations);
        if ((flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR)) != 0)
            countUpload(bytes);
        return next->clCreateBuffer(context, flags, bytes, rest...);
    };
    hooks.clSVMAlloc = [](auto... arguments) -> void* {
        add(&Counters::allocations);
        return isPosing && posedSvm != PosedSvm::AmdExtension ? nullptr : next->clSVMAlloc(arguments...);
    };
}

/// Answers as the clGet*Info calls do.
cl_int answer(const void* data, size_t bytes, size_t capacity, void* value, size_t* size)
{
    if (value != nullptr)
    {
        if (capacity < bytes)
            return CL_INVALID_VALUE;
        std::memcpy(value, data, bytes);
    }
    if (size != nullptr)
        *size = bytes;
    return CL_SUCCESS;
}

template <typename... Destination>
cl_int answerText(const char* text, Destination... destination)
{
    return answer(text, std::strlen(text) + 1, destination...);
}

void hookQueries()
{
    hooks.clGetPlatformInfo = [](auto platform, cl_platform_info name, auto... destination) {
        if (isPosing && name == CL_PLATFORM_VERSION)
            return answerText("OpenCL 1.2 posed", destination...);
        return next->clGetPlatformInfo(platform, name, destination...);
    };
    hooks.clGetDeviceInfo = [](auto device, cl_device_info name, auto... destination) {
        if (isPosing && name == CL_DEVICE_VERSION)
            return answerText("OpenCL 1.2 posed", destination...);
        if (isPosing && name == CL_DEVICE_OPENCL_C_VERSION)
            return answerText("OpenCL C 1.2 posed", destination...);
        if (isPosing && !posesWithAmdSvm() && name == CL_DEVICE_SVM_CAPABILITIES)
            return CL_INVALID_VALUE;
        if (posesWithAmdSvm() && name == CL_DEVICE_EXTENSIONS)
            return answerText("cl_amd_svm", destination...);
        return next->clGetDeviceInfo(device, name, destination...);
    };
    hooks.clGetEventInfo = [](auto event, cl_event_info name, size_t capacity, void* value, size_t* size) {
        const cl_int result = next->clGetEventInfo(event, name, capacity, value, size);
        if (auto* status = static_cast<cl_int*>(value); name == CL_EVENT_COMMAND_EXECUTION_STATUS &&
                                                        result == CL_SUCCESS && status != nullptr &&
                                                        *status == CL_COMPLETE)
            *status = failedStatus;
        return result;
    };
    hooks.clGetExtensionFunctionAddressForPlatform = [](auto platform, const char* name) {
        const std::string text = name;
        if (const size_t suffix = text.rfind("AMD"); posesWithAmdSvm() && suffix != std::string::npos)
            return dlsym(RTLD_DEFAULT, text.substr(0, suffix).c_str());
        return next->clGetExtensionFunctionAddressForPlatform(platform, name);
    };
}

/// Lets a test program be started by hand, from wherever it was copied to.
[[gnu::constructor]] void announceToLoader()
{
    Dl_info library{};
    if (dladdr(&hooks, &library) != 0)
        setenv("OPENCL_LAYERS", library.dli_fname, 0);
}

[[gnu::destructor]] void writeReport()
{
    const char* path = std::getenv("XMCL_LAYER_REPORT");
    if (path == nullptr)
        return;
    const Counters seen = counters();
    std::ofstream(path) << R"({"uploads": )" << seen.uploads << R"(, "uploaded_bytes": )" << seen.uploadedBytes
                        << R"(, "read_or_mapped_bytes": )" << seen.readOrMappedBytes << R"(, "allocations": )"
                        << seen.allocations << R"(, "programs_from_source": )" << seen.programsFromSource
                        << R"(, "builds": )" << seen.builds << R"(, "launches": )" << seen.launches << "}\n";
}

} // namespace

bool isActive()
{
    return next != nullptr;
}

Counters counters()
{
    const std::lock_guard lock(countersMutex);
    return totals;
}

void resetCounters()
{
    const std::lock_guard lock(countersMutex);
    totals = {};
}

FailWork::FailWork(int32_t status)
{
    failedStatus = status;
}

FailWork::~FailWork()
{
    failedStatus = CL_COMPLETE;
}

PoseAsOpenCL12::PoseAsOpenCL12(PosedSvm svm)
{
    posedSvm = svm;
    isPosing = true;
}

PoseAsOpenCL12::~PoseAsOpenCL12()
{
    isPosing = false;
}

} // namespace xmcl_test::layer

cl_int clGetLayerInfo(cl_layer_info name, size_t capacity, void* value, size_t* size)
{
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (name != CL_LAYER_API_VERSION)
        return CL_INVALID_VALUE;
    return xmcl_test::layer::answer(&version, sizeof version, capacity, value, size);
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* hookCount, const cl_icd_dispatch** table)
{
    using namespace xmcl_test::layer;

    // The loader passes on the calls whose entries are null.
    next = target;
    hookTransfers();
    hookAllocations();
    hookQueries();
    countCalls<&cl_icd_dispatch::clCreateProgramWithSource, &Counters::programsFromSource>();
    countCalls<&cl_icd_dispatch::clBuildProgram, &Counters::builds>();
    countCalls<&cl_icd_dispatch::clEnqueueNDRangeKernel, &Counters::launches>();
    hookReferences();

    *hookCount = std::min<cl_uint>(entries, sizeof hooks / sizeof(void*));
    *table = &hooks;
    return CL_SUCCESS;
}
