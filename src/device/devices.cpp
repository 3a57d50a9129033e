#include "device/bindings.hpp"
#include "device/version.hpp"
#include "ir/fail.hpp"

#include <algorithm>
#include <cctype>
#include <tuple>

namespace xmclrt {
namespace {

constexpr cl_device_type programmableTypes = CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR;

DeviceType typeOf(cl_device_type bits)
{
    // A simulator claims every type, and is there to stand in for a GPU.
    if ((bits & CL_DEVICE_TYPE_GPU) != 0)
        return DeviceType::Gpu;
    return (bits & CL_DEVICE_TYPE_CPU) != 0 ? DeviceType::Cpu : DeviceType::Accelerator;
}

bool isUsable(const cl::Device& device)
{
    return (query<CL_DEVICE_TYPE>(device) & programmableTypes) != 0 && query<CL_DEVICE_AVAILABLE>(device) == CL_TRUE &&
           query<CL_DEVICE_COMPILER_AVAILABLE>(device) == CL_TRUE &&
           parseVersion(query<CL_DEVICE_VERSION>(device)) >= Version{1, 2};
}

/// A discrete GPU, an integrated one, a CPU, and last an accelerator, which is often an FPGA's emulator.
auto rank(const Device& device)
{
    return std::tuple(device.type == DeviceType::Gpu, device.type == DeviceType::Cpu, !device.sharesHostMemory,
                      device.computeUnits);
}

std::string lowerCase(std::string text)
{
    std::transform(text.begin(), text.end(), text.begin(), [](unsigned char letter) { return std::tolower(letter); });
    return text;
}

bool matches(const std::string& choice, const Device& device)
{
    if (choice.empty())
        return true;
    if (choice.find_first_not_of("0123456789") == std::string::npos)
        return choice == std::to_string(device.id);
    if (choice == "cpu")
        return device.type == DeviceType::Cpu;
    if (choice == "gpu")
        return device.type == DeviceType::Gpu;
    return lowerCase(device.name).find(choice) != std::string::npos;
}

std::vector<cl::Device> usableDevices()
{
    std::vector<cl::Platform> platforms;
    const cl_int status = cl::Platform::get(&platforms);
    if (status == CL_PLATFORM_NOT_FOUND_KHR)
        return {};
    check(status, "clGetPlatformIDs");

    std::vector<cl::Device> usable;
    for (const cl::Platform& platform : platforms)
    {
        // A driver whose hardware is absent or broken must not hide the others.
        std::vector<cl::Device> devices;
        if (platform.getDevices(CL_DEVICE_TYPE_ALL, &devices) != CL_SUCCESS)
            continue;
        for (const cl::Device& device : devices)
            if (isUsable(device))
                usable.push_back(device);
    }
    return usable;
}

int idOf(const cl::Device& device)
{
    const std::vector<cl::Device> all = usableDevices();
    const auto found =
        std::find_if(all.begin(), all.end(), [&](const cl::Device& known) { return known() == device(); });
    return found != all.end() ? static_cast<int>(found - all.begin()) : -1;
}

} // namespace

Device describe(const cl::Device& device)
{
    const cl::Platform platform(query<CL_DEVICE_PLATFORM>(device));
    Device result;
    result.handle = device();
    result.platform = platform();
    result.id = idOf(device);
    result.vendorId = query<CL_DEVICE_VENDOR_ID>(device);
    result.type = typeOf(query<CL_DEVICE_TYPE>(device));
    result.name = query<CL_DEVICE_NAME>(device);
    result.vendor = query<CL_DEVICE_VENDOR>(device);
    result.version = query<CL_DEVICE_VERSION>(device);
    result.driverVersion = query<CL_DRIVER_VERSION>(device);
    result.platformName = query<CL_PLATFORM_NAME>(platform);
    result.platformVersion = query<CL_PLATFORM_VERSION>(platform);
    result.computeUnits = static_cast<int>(query<CL_DEVICE_MAX_COMPUTE_UNITS>(device));
    result.extensions = query<CL_DEVICE_EXTENSIONS>(device);
    result.maxGroupSize = query<CL_DEVICE_MAX_WORK_GROUP_SIZE>(device);
    result.localMemoryBytes = query<CL_DEVICE_LOCAL_MEM_SIZE>(device);
    result.hasFp64 = query<CL_DEVICE_DOUBLE_FP_CONFIG>(device) != 0;
    result.memoryBytes = query<CL_DEVICE_GLOBAL_MEM_SIZE>(device);
    result.maxAllocationBytes = query<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(device);
    result.sharesHostMemory = query<CL_DEVICE_HOST_UNIFIED_MEMORY>(device) == CL_TRUE;
    return result;
}

std::vector<Device> listDevices(std::optional<DeviceType> type)
{
    std::vector<Device> devices;
    for (const cl::Device& device : usableDevices())
        if (!type || typeOf(query<CL_DEVICE_TYPE>(device)) == type)
            devices.push_back(describe(device));
    return devices;
}

Device selectDevice(const std::string& choice)
{
    const std::vector<Device> devices = listDevices();
    if (devices.empty())
        fail(ErrorCode::NoDevice, "no OpenCL device was found: install your GPU's OpenCL driver, or PoCL to run on the "
                                  "CPU (on Debian, the package pocl-opencl-icd), and check it with clinfo");

    const Device* best = nullptr;
    std::string choices;
    for (const Device& device : devices)
    {
        if (matches(lowerCase(choice), device) && (best == nullptr || rank(device) > rank(*best)))
            best = &device;
        choices += fmt::format("\n  {}: {}", device.id, device.name);
    }
    if (best == nullptr)
        fail(ErrorCode::NoDevice, "no OpenCL device matches '{}': give the index or part of the name of one of these{}",
             choice, choices);
    return *best;
}

} // namespace xmclrt
