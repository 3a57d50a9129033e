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

void requireWritable(const fs::path& path)
{
    const std::string failure = fmt::format("cannot write '{}'", path.string());
    if (fs::is_directory(path))
        throw std::system_error(std::make_error_code(std::errc::is_a_directory), failure);
    const fs::path existing = fs::exists(path) ? path : fs::absolute(path).parent_path();
    if (access(existing.c_str(), W_OK) != 0)
        throw std::system_error(errno, std::generic_category(), failure);
}

} // namespace

void checkOutputPaths(const RunOptions& options)
{
    std::vector<std::string> inUse = options.sources;
    inUse.insert(inUse.end(), {options.model, options.labels});
    for (const std::string& output : {options.json, options.video})
    {
        if (output.empty() || output == "-")
            continue;
        for (const std::string& other : inUse)
            if (isSameFile(output, other))
                throw std::runtime_error(
                    fmt::format("the output '{}' would overwrite '{}'; choose another name", output, other));
        requireWritable(output);
        inUse.push_back(output);
    }
}

} // namespace xmcl_command
