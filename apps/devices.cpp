#include "commands.hpp"
#include "json.hpp"
#include "xmclrt/svm.hpp"

#include <fmt/format.h>

namespace xmcl_command {
namespace {

using xmclrt::Device;
using xmclrt::DeviceType;

const char* typeName(DeviceType type)
{
    if (type == DeviceType::Cpu)
        return "cpu";
    return type == DeviceType::Gpu ? "gpu" : "accelerator";
}

std::vector<std::string> svmNames(const Device& device)
{
    const xmclrt::SvmCapabilities svm = xmclrt::Context::open(device)->svmCapabilities();
    std::vector<std::string> names;
    for (const auto& [name, present] : xmclrt::SvmCapabilities::kinds())
        if (svm.*present)
            names.push_back(name);
    return names;
}

void printJson(const std::vector<Device>& devices)
{
    Json list = Json::array();
    for (const Device& device : devices)
        list.push_back({{"index", device.id},
                        {"name", device.name},
                        {"type", typeName(device.type)},
                        {"vendor", device.vendor},
                        {"vendor_id", device.vendorId},
                        {"version", device.version},
                        {"driver_version", device.driverVersion},
                        {"platform", device.platformName},
                        {"compute_units", device.computeUnits},
                        {"memory_bytes", device.memoryBytes},
                        {"shares_host_memory", device.sharesHostMemory},
                        {"svm", svmNames(device)}});
    fmt::print("{}", toText(list));
}

void printText(const std::vector<Device>& devices)
{
    const Device best = xmclrt::selectDevice("");
    for (const Device& device : devices)
    {
        fmt::print("{}: {}{}\n", device.id, device.name, device.handle == best.handle ? " (default)" : "");
        fmt::print("   {}, {} compute units, {} MiB{}\n", typeName(device.type), device.computeUnits,
                   device.memoryBytes >> 20, device.sharesHostMemory ? " shared with the host" : "");
        fmt::print("   {}, driver {}\n", device.version, device.driverVersion);
        const std::vector<std::string> svm = svmNames(device);
        fmt::print("   SVM: {}{}\n", fmt::join(svm, ", "), svm.empty() ? "none" : "");
    }
}

} // namespace

void devicesCommand(const Options& options)
{
    // With no device, JSON is an empty array, and the text is selectDevice's error, which has the remedy.
    if (options.json)
        printJson(xmclrt::listDevices());
    else
        printText(xmclrt::listDevices());
}

} // namespace xmcl_command
