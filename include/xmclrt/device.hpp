#pragma once

#include <CL/cl.h>

#include <cstdint>
#include <optional>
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
    cl_platform_id platform = nullptr;
    /// Its position in the list of all devices, or -1 if it is part of one.
    int id = -1;
    /// The maker's PCI or Khronos id.
    uint32_t vendorId = 0;
    DeviceType type = DeviceType::Cpu;
    std::string name;
    std::string vendor;
    std::string version;
    std::string driverVersion;
    std::string platformName;
    std::string platformVersion;
    /// Separated by spaces.
    std::string extensions;
    int computeUnits = 0;
    std::size_t maxGroupSize = 0;
    uint64_t memoryBytes = 0;
    uint64_t maxAllocationBytes = 0;
    uint64_t localMemoryBytes = 0;
    bool sharesHostMemory = false;
    bool hasFp64 = false;
};

/// The usable OpenCL devices, of one type or of all, in the loader's order. Empty on a machine with none.
std::vector<Device> listDevices(std::optional<DeviceType> type = std::nullopt);

/// `choice` is a device's id, "cpu", "gpu" or part of a name. Empty picks the best device.
Device selectDevice(const std::string& choice);

} // namespace xmclrt
