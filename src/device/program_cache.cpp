#include "device/program_cache.hpp"

#include "device/bindings.hpp"
#include "ir/fail.hpp"

#include <xxhash.h>

#include <algorithm>

namespace xmclrt {
namespace {

void build(const ProgramHandle& program, const Device& device, const std::string& options)
{
    const cl_int status = clBuildProgram(program.get(), 1, &device.handle, options.c_str(), nullptr, nullptr);
    if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BUILD_OPTIONS)
        fail(ErrorCode::BuildFailed, "clBuildProgram failed on {} with the options '{}':\n{}", device.name, options,
             cl::Program(program.get(), true).getBuildInfo<CL_PROGRAM_BUILD_LOG>(cl::Device(device.handle, true)));
    check(status, "clBuildProgram");
}

ProgramHandle programFromSource(const Context& context, const std::string& source, const std::string& options)
{
    const char* text = source.c_str();
    cl_int status = CL_SUCCESS;
    ProgramHandle program(clCreateProgramWithSource(context.handle(), 1, &text, nullptr, &status));
    check(status, "clCreateProgramWithSource");
    build(program, context.device(), options);
    return program;
}

} // namespace

ProgramHandle programFromBinary(const Context& context, const std::vector<std::byte>& binary,
                                const std::string& options)
{
    const auto* data = reinterpret_cast<const unsigned char*>(binary.data());
    const std::size_t size = binary.size();
    cl_int status = CL_SUCCESS;
    ProgramHandle program(
        clCreateProgramWithBinary(context.handle(), 1, &context.device().handle, &size, &data, nullptr, &status));
    check(status, "clCreateProgramWithBinary");
    build(program, context.device(), options);
    return program;
}

std::vector<std::byte> binaryOf(cl_program handle, const Device& device)
{
    // A program may have a binary for each device of its context.
    const cl::Program program(handle, true);
    const std::vector<cl::Device> devices = query<CL_PROGRAM_DEVICES>(program);
    const auto position =
        std::find_if(devices.begin(), devices.end(), [&](const cl::Device& known) { return known() == device.handle; });
    const std::vector<unsigned char> binary = query<CL_PROGRAM_BINARIES>(program).at(position - devices.begin());
    const auto* first = reinterpret_cast<const std::byte*>(binary.data());
    return {first, first + binary.size()};
}

std::string ProgramCache::keyOf(const std::string& source, const std::string& options) const
{
    const Device& device = context_.device();
    std::string recipe;
    for (const std::string* part : {&device.name, &device.version, &device.driverVersion, &device.platformName,
                                    &device.platformVersion, &options, &source})
        recipe.append(*part).push_back('\0');
    const XXH128_hash_t hash = XXH3_128bits(recipe.data(), recipe.size());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

cl_program ProgramCache::get(const std::string& source, const std::string& options, Context::BinaryEdit edit)
{
    const std::string key = keyOf(source, options);
    std::unique_lock lock(mutex_);
    Slot& slot = slots_[key];
    lock.unlock();

    const std::lock_guard building(slot.mutex);
    if (!slot.program)
    {
        ProgramHandle program = loadOrBuild(key, source, options, edit);
        lock.lock();
        slot.program = std::move(program);
    }
    return slot.program.get();
}

std::optional<std::vector<std::byte>> ProgramCache::findTrusted(const std::string& key) const
{
    const std::lock_guard lock(mutex_);
    for (const auto& entry : trusted_)
        if (const auto binaries = entry.lock(); binaries && binaries->count(key) != 0)
            return binaries->at(key);
    return std::nullopt;
}

ProgramHandle ProgramCache::loadOrBuild(const std::string& key, const std::string& source, const std::string& options,
                                        Context::BinaryEdit edit) const
{
    std::optional<std::vector<std::byte>> binary = findTrusted(key);
    if (!binary)
        binary = disk_.load(key);
    try
    {
        if (binary)
            return programFromBinary(context_, *binary, options);
    }
    catch (const Error&)
    {
        // A driver may refuse a binary that it made under the same version, as on another kind of processor.
    }
    ProgramHandle program = programFromSource(context_, source, options);
    std::vector<std::byte> built = binaryOf(program.get(), context_.device());
    if (edit != nullptr)
    {
        built = edit(built);
        program = programFromBinary(context_, built, options);
    }
    disk_.store(key, built);
    return program;
}

std::size_t ProgramCache::size() const
{
    const std::lock_guard lock(mutex_);
    return std::count_if(slots_.begin(), slots_.end(),
                         [](const auto& entry) { return entry.second.program != nullptr; });
}

ProgramBinaries ProgramCache::binaries() const
{
    const std::lock_guard lock(mutex_);
    ProgramBinaries all;
    for (const auto& [key, slot] : slots_)
        if (slot.program)
            all[key] = binaryOf(slot.program.get(), context_.device());
    return all;
}

void ProgramCache::trust(const std::shared_ptr<const ProgramBinaries>& binaries)
{
    const std::lock_guard lock(mutex_);
    const auto isStale = [&](const auto& entry) { return entry.expired() || entry.lock() == binaries; };
    trusted_.erase(std::remove_if(trusted_.begin(), trusted_.end(), isStale), trusted_.end());
    trusted_.push_back(binaries);
}

} // namespace xmclrt
