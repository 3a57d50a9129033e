#include "precomp.hpp"

#include "errors.hpp"
#include "target.hpp"

#include <algorithm>

namespace cv::xmcl {
namespace {

DeviceType toOpenCV(xmclrt::DeviceType type)
{
    switch (type)
    {
    case xmclrt::DeviceType::Cpu: return DEVICE_CPU;
    case xmclrt::DeviceType::Gpu: return DEVICE_GPU;
    default: return DEVICE_ACCELERATOR;
    }
}

Device toOpenCV(const xmclrt::Device& device)
{
    Device result;
    result.name = device.name;
    result.vendor = device.vendor;
    result.type = toOpenCV(device.type);
    result.platformName = device.platformName;
    result.driverVersion = device.driverVersion;
    result.computeUnits = device.computeUnits;
    result.memoryBytes = static_cast<size_t>(std::min<uint64_t>(device.memoryBytes, SIZE_MAX));
    result.sharesHostMemory = device.sharesHostMemory;
    result.handle = device.handle;
    return result;
}

} // namespace

std::vector<Device> getDevices()
{
    std::vector<Device> devices;
    for (const xmclrt::Device& device : translateErrors(CV_Func, xmclrt::listDevices))
        devices.push_back(toOpenCV(device));
    return devices;
}

Device getCurrentDevice()
{
    return toOpenCV(translateErrors(CV_Func, currentTarget).context->device());
}

void useDevice(const Device& device)
{
    for (const xmclrt::Device& known : translateErrors(CV_Func, xmclrt::listDevices))
        if (known.handle == device.handle)
            return translateErrors(CV_Func, [&] { bindTarget(known); });
    CV_Error(Error::StsBadArg, "The device is not one of this machine's. Take it from getDevices().");
}

void useDevice(const String& choice)
{
    translateErrors(CV_Func, [&] { bindTarget(xmclrt::selectDevice(choice)); });
}

} // namespace cv::xmcl
