#include "precomp.hpp"

#include "errors.hpp"
#include "target.hpp"

#include <algorithm>

namespace cv::xmcl {
namespace {

static_assert(DEVICE_GPU == static_cast<int>(xmclrt::DeviceType::Gpu) &&
              DEVICE_ACCELERATOR == static_cast<int>(xmclrt::DeviceType::Accelerator));

size_t clamped(uint64_t bytes)
{
    return static_cast<size_t>(std::min<uint64_t>(bytes, SIZE_MAX));
}

std::vector<xmclrt::Device> devicesOfType(DeviceType type)
{
    if (type == DEVICE_ALL || type == DEVICE_AUTO)
    {
        const std::vector<xmclrt::Device> all = xmclrt::listDevices();
        return type == DEVICE_ALL || all.empty() ? all : std::vector{xmclrt::selectDevice("")};
    }
    if (type < DEVICE_CPU || type > DEVICE_ACCELERATOR)
        XMCL_BAD_ARG("%d is not a DeviceType", type);
    return xmclrt::listDevices(static_cast<xmclrt::DeviceType>(type));
}

} // namespace

Device toOpenCV(const xmclrt::Device& device)
{
    Device result;
    result.id = device.id;
    result.vendorId = static_cast<int>(device.vendorId);
    result.name = device.name;
    result.vendor = device.vendor;
    result.type = static_cast<DeviceType>(device.type);
    result.platformName = device.platformName;
    result.driverVersion = device.driverVersion;
    result.computeUnits = device.computeUnits;
    result.maxWorkGroupSize = device.maxGroupSize;
    result.memoryBytes = clamped(device.memoryBytes);
    result.maxAllocationBytes = clamped(device.maxAllocationBytes);
    result.localMemoryBytes = clamped(device.localMemoryBytes);
    result.sharesHostMemory = device.sharesHostMemory;
    result.hasFP64 = device.hasFp64;
    result.extensions = device.extensions;
    result.handle = device.handle;
    result.platformHandle = device.platform;
    return result;
}

xmclrt::Device toRuntime(const Device& device)
{
    for (const xmclrt::Device& known : xmclrt::listDevices())
        if (known.handle == device.handle)
            return known;
    XMCL_BAD_ARG("The device is not one of this machine's. Take it from getDevices().");
}

std::vector<Device> getDevices(DeviceType type)
{
    std::vector<Device> devices;
    for (const xmclrt::Device& device : translateErrors(CV_Func, [&] { return devicesOfType(type); }))
        devices.push_back(toOpenCV(device));
    return devices;
}

Device getCurrentDevice()
{
    return toOpenCV(translateErrors(CV_Func, currentTarget).context->device());
}

void useDevice(const Device& device)
{
    translateErrors(CV_Func, [&] { bindTarget(toRuntime(device)); });
}

void useDevice(const String& choice)
{
    translateErrors(CV_Func, [&] { bindTarget(xmclrt::selectDevice(choice)); });
}

} // namespace cv::xmcl
