#include "commands.hpp"
#include "inputs.hpp"
#include "json.hpp"
#include "xmclrt/error.hpp"
#include "xmclrt/package.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

namespace xmcl_command {
namespace {

using xmclrt::MemoryNeeds;
using xmclrt::ModelInfo;
using xmclrt::PackageInfo;
using xmclrt::TensorInfo;

struct MemoryEstimate
{
    std::optional<MemoryNeeds> needs;
    std::string whyUnknown;
    /// Whether that reason is missing from the model's own list: some only show once the shapes are known.
    bool foundUnsupported = false;
};

bool isUnsupported(const std::runtime_error& error)
{
    const auto* own = dynamic_cast<const xmclrt::Error*>(&error);
    return own != nullptr && own->code() == xmclrt::ErrorCode::Unsupported;
}

/// A model that cannot run is still described, unless the user asked about a shape.
MemoryEstimate estimate(const xmclrt::Model& model, const Options& options)
{
    try
    {
        model.requireSupported();
        return {estimateMemory(model, chooseShapes(model.info(), options.shapes), options.runtimePrecision()), ""};
    }
    catch (const std::runtime_error& error)
    {
        if (!options.shapes.empty() && !isUnsupported(error))
            throw;
        return {std::nullopt, error.what(), isUnsupported(error) && model.info().unsupported.empty()};
    }
}

Json toJson(const std::vector<TensorInfo>& tensors)
{
    Json list = Json::array();
    for (const TensorInfo& tensor : tensors)
        list.push_back({{"name", tensor.name},
                        {"type", toString(tensor.type.dtype)},
                        {"shape", tensor.hasShape ? Json(tensor.type.shape) : Json()}});
    return list;
}

/// As text or in hexadecimal.
std::string spelled(const std::vector<std::byte>& bytes, bool asText)
{
    std::string text;
    for (const std::byte byte : bytes)
        text += asText ? std::string(1, static_cast<char>(byte)) : fmt::format("{:02x}", std::to_integer<int>(byte));
    return text;
}

bool isPlainText(const std::vector<std::byte>& bytes)
{
    return std::all_of(bytes.begin(), bytes.end(), [](std::byte byte) {
        const int code = std::to_integer<int>(byte);
        return code < 0x80 && (std::isprint(code) != 0 || std::isspace(code) != 0);
    });
}

Json toJson(const PackageInfo& package)
{
    const std::vector<std::byte>& data = package.privateData;
    return {{"version", package.version},
            {"crc", fmt::format("{:08x}", package.crc)},
            {"preset", package.presetName.empty() ? Json() : Json(package.presetName)},
            {"private_data",
             {{"bytes", data.size()},
              {"hex", spelled(data, false)},
              {"text", isPlainText(data) ? Json(spelled(data, true)) : Json()}}},
            {"binaries", package.binaryDevices}};
}

void printPackage(const PackageInfo& package)
{
    constexpr std::size_t shownBytes = 256;
    const std::vector<std::byte>& data = package.privateData;
    const std::vector<std::byte> start(data.data(), data.data() + std::min(data.size(), shownBytes));
    fmt::print(".xmcl file: version {}, CRC-32 {:08x}\n", package.version, package.crc);
    fmt::print("  preset: {}\n", package.presetName.empty() ? "none" : package.presetName);
    fmt::print("  private data: {} bytes{}{}{}\n", data.size(), data.empty() ? "" : ": ",
               spelled(start, isPlainText(start)), data.size() > shownBytes ? "..." : "");
    for (const std::string& device : package.binaryDevices)
        fmt::print("  binaries for: {}\n", device);
}

void printJson(const PackageInfo& package, const MemoryEstimate& memory)
{
    const ModelInfo& model = package.model;
    Json report = {{"format", model.format},           {"inputs", toJson(model.inputs)},
                   {"outputs", toJson(model.outputs)}, {"operators", model.operators},
                   {"unsupported", model.unsupported}, {"memory", nullptr}};
    if (memory.needs)
        report["memory"] = {{"weight_bytes", memory.needs->weightBytes},
                            {"workspace_bytes", memory.needs->workspaceBytes},
                            {"launches", memory.needs->launches}};
    else
        report["memory_unknown_because"] = memory.whyUnknown;
    if (memory.needs && !memory.needs->firstStageEnd.empty())
        report["first_read_back"] = memory.needs->firstStageEnd;
    if (package.version != 0)
        report["file"] = toJson(package);
    fmt::print("{}", toText(report));
}

void printTensors(const char* title, const std::vector<TensorInfo>& tensors)
{
    fmt::print("{}:\n", title);
    for (const TensorInfo& tensor : tensors)
        fmt::print("  {}: {}\n", tensor.name,
                   tensor.hasShape ? toString(tensor.type) : toString(tensor.type.dtype) + " of any shape");
}

double mebibytes(std::size_t bytes)
{
    return static_cast<double>(bytes) / (1 << 20);
}

void printText(const PackageInfo& package, const MemoryEstimate& memory)
{
    const ModelInfo& model = package.model;
    if (package.version != 0)
        printPackage(package);
    fmt::print("format: {}\n", model.format);
    printTensors("inputs", model.inputs);
    printTensors("outputs", model.outputs);
    fmt::print("operators:\n");
    for (const auto& [name, count] : model.operators)
        fmt::print("  {}: {}\n", name, count);
    fmt::print("unsupported:{}\n", model.unsupported.empty() ? " none" : "");
    for (const std::string& name : model.unsupported)
        fmt::print("  {}\n", name);
    if (memory.needs)
        fmt::print("memory on a typical GPU: {:.1f} MiB of weights and {:.1f} MiB of workspace, for {} launches\n",
                   mebibytes(memory.needs->weightBytes), mebibytes(memory.needs->workspaceBytes),
                   memory.needs->launches);
    else
        fmt::print("memory unknown: {}\n", memory.whyUnknown);
    if (memory.needs && !memory.needs->firstStageEnd.empty())
        fmt::print("these figures end at '{}', whose value is read back to compile the rest\n",
                   memory.needs->firstStageEnd);
}

} // namespace

void inspectCommand(const Options& options)
{
    const auto model = xmclrt::Model::fromFile(options.model);
    const MemoryEstimate memory = estimate(*model, options);
    PackageInfo info = packageInfoOf(*model);
    if (memory.foundUnsupported)
        info.model.unsupported.push_back(memory.whyUnknown);
    if (options.json)
        printJson(info, memory);
    else
        printText(info, memory);
}

} // namespace xmcl_command
