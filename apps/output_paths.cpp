#include "output_paths.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

namespace xmcl_command {
namespace {

namespace fs = std::filesystem;

bool isSameFile(const fs::path& output, const fs::path& other)
{
    std::error_code notBothThere;
    return fs::equivalent(output, other, notBothThere) ||
           (!other.empty() && fs::absolute(output).lexically_normal() == fs::absolute(other).lexically_normal());
}

[[noreturn]] void failToWrite(const fs::path& output, int reason)
{
    throw std::system_error(reason, std::generic_category(), fmt::format("cannot write '{}'", output.string()));
}

void requireWritable(const fs::path& path)
{
    if (fs::is_directory(path))
        failToWrite(path, EISDIR);
    const fs::path existing = fs::exists(path) ? path : fs::absolute(path).parent_path();
    if (access(existing.c_str(), W_OK) != 0)
        failToWrite(path, errno);
}

} // namespace

void checkOutputFiles(const std::vector<std::string>& outputs, std::vector<std::string> inputs)
{
    std::vector<std::string> inUse = std::move(inputs);
    for (const std::string& output : outputs)
    {
        if (output.empty())
            continue;
        for (const std::string& other : inUse)
            if (isSameFile(output, other))
                throw std::runtime_error(
                    fmt::format("the output '{}' would overwrite '{}'; choose another name", output, other));
        requireWritable(output);
        inUse.push_back(output);
    }
}

void checkOutputFolder(const std::string& folder)
{
    fs::path existing = fs::current_path() / folder;
    while (!fs::exists(existing))
        existing = existing.parent_path();
    if (!fs::is_directory(existing))
        throw std::runtime_error(
            fmt::format("the output '{}' must be a folder, but '{}' is a file", folder, existing.string()));
    if (access(existing.c_str(), W_OK) != 0)
        failToWrite(folder, errno);
}

} // namespace xmcl_command
