#include "import/weight_files.hpp"

#include "ir/fail.hpp"
#include "ir/files.hpp"

#include <algorithm>
#include <array>
#include <map>

namespace xmclrt::import {
namespace {

namespace fs = std::filesystem;

/// Both paths are canonical.
bool liesUnder(const fs::path& file, const fs::path& folder)
{
    return std::mismatch(folder.begin(), folder.end(), file.begin(), file.end()).first == folder.end();
}

[[noreturn]] void failAsOutside(const std::string& location)
{
    fail(ErrorCode::BadModel,
         "its file '{}' lies outside the model's folder, and is not read; keep weights beside "
         "the model, under a relative path",
         location);
}

SharedFile readWeights(const fs::path& path)
{
    try
    {
        return std::make_shared<const std::vector<std::byte>>(readFile(path));
    }
    catch (const Error& error)
    {
        fail(error.code(), "its file '{}' cannot be read: {}", path.string(), error.what());
    }
}

fs::path resolve(const fs::path& modelFile, const std::string& location)
{
    if (modelFile.empty())
        fail(ErrorCode::InvalidArgument, "a model given as a buffer has no folder to find '{}' in; load it by its path",
             location);
    // This comes before any look at the disk, so that an error cannot tell which files exist elsewhere.
    const fs::path relative = fs::u8path(location);
    if (relative.has_root_path() || std::count(relative.begin(), relative.end(), "..") != 0)
        failAsOutside(location);

    std::error_code error;
    const std::array folders{fs::canonical(fs::absolute(modelFile, error).parent_path(), error),
                             fs::canonical(modelFile, error).parent_path()};
    if (folders[0].empty() || folders[1].empty())
        fail(ErrorCode::InvalidArgument, "the folder of '{}' cannot be found", modelFile.string());
    for (const fs::path& folder : folders)
    {
        const fs::path file = fs::canonical(folder / relative, error);
        if (error)
            continue;
        if (!liesUnder(file, folders[0]) && !liesUnder(file, folders[1]))
            failAsOutside(location);
        if (!fs::is_regular_file(file, error))
            fail(ErrorCode::BadModel, "'{}' is not a regular file", location);
        return file;
    }
    fail(ErrorCode::InvalidArgument, "its file '{}' is missing ({}); copy or download it along with the model",
         (folders[0] / relative).string(), error.message());
}

} // namespace

WeightFiles weightFilesBeside(const fs::path& modelFile)
{
    return [modelFile, files = std::map<fs::path, SharedFile>()](const std::string& location) mutable {
        const fs::path path = resolve(modelFile, location);
        SharedFile& file = files[path];
        if (!file)
            file = readWeights(path);
        return file;
    };
}

} // namespace xmclrt::import
