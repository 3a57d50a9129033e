#include "import/onnx/external_data.hpp"

#include "import/read_file.hpp"
#include "ir/fail.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

namespace xmclrt::import::onnx {
namespace {

namespace fs = std::filesystem;

void requireKnownKeys(const ExternalData::Entries& entries)
{
    // The last two do not change what is read. A "basepath" is a folder on the exporter's machine.
    constexpr std::array<std::string_view, 5> known{"location", "offset", "length", "checksum", "basepath"};
    for (const auto& [key, value] : entries)
        if (std::find(known.begin(), known.end(), key) == known.end())
            fail(ErrorCode::Unsupported, "its key '{}' is not supported", key);
}

std::optional<uint64_t> findByteCount(const ExternalData::Entries& entries, const std::string& key)
{
    const auto found = entries.find(key);
    if (found == entries.end())
        return std::nullopt;
    const std::string& text = found->second;
    uint64_t count = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
    if (error != std::errc() || end != text.data() + text.size())
        fail(ErrorCode::BadModel, "its {}, '{}', is not a number of bytes", key, text);
    return count;
}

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

} // namespace

fs::path ExternalData::resolve(const std::string& location) const
{
    if (modelFile_.empty())
        fail(ErrorCode::InvalidArgument, "a model given as a buffer has no folder to find '{}' in; load it by its path",
             location);
    // This comes before any look at the disk, so that an error cannot tell which files exist elsewhere.
    const fs::path relative = fs::u8path(location);
    if (relative.has_root_path() || std::count(relative.begin(), relative.end(), "..") != 0)
        failAsOutside(location);

    std::error_code error;
    const std::array folders{fs::canonical(fs::absolute(modelFile_, error).parent_path(), error),
                             fs::canonical(modelFile_, error).parent_path()};
    if (folders[0].empty() || folders[1].empty())
        fail(ErrorCode::InvalidArgument, "the folder of '{}' cannot be found", modelFile_.string());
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

HostTensor ExternalData::read(const TensorType& type, const Entries& entries)
{
    requireKnownKeys(entries);
    const auto location = entries.find("location");
    if (location == entries.end() || location->second.empty() || location->second.find('\0') != std::string::npos)
        fail(ErrorCode::BadModel, "it does not name its file");

    // Sizes are compared by dividing, which cannot overflow.
    const auto elements = static_cast<uint64_t>(type.elements());
    const std::size_t width = byteSize(type.dtype);
    const uint64_t offset = findByteCount(entries, "offset").value_or(0);
    if (const auto length = findByteCount(entries, "length");
        length && (*length % width != 0 || *length / width != elements))
        fail(ErrorCode::BadModel, "its length of {} bytes does not make a tensor of {}", *length, toString(type));

    const fs::path path = resolve(location->second);
    SharedFile& file = files_[path];
    if (!file)
        file = readWeights(path);
    if (offset > file->size() || (file->size() - offset) / width < elements)
        fail(ErrorCode::BadModel,
             "its file '{}' has {} bytes, too few for a tensor of {} at offset {}; download it again", location->second,
             file->size(), toString(type), offset);
    return {type, std::shared_ptr<const std::byte>(file, file->data() + offset)};
}

} // namespace xmclrt::import::onnx
