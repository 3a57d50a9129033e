#include "import/onnx/external_data.hpp"

#include "ir/fail.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

namespace xmclrt::import::onnx {
namespace {

void requireKnownKeys(const ExternalEntries& entries)
{
    // The last two do not change what is read. A "basepath" is a folder on the exporter's machine.
    constexpr std::array<std::string_view, 5> known{"location", "offset", "length", "checksum", "basepath"};
    for (const auto& [key, value] : entries)
        if (std::find(known.begin(), known.end(), key) == known.end())
            fail(ErrorCode::Unsupported, "its key '{}' is not supported", key);
}

std::optional<uint64_t> findByteCount(const ExternalEntries& entries, const std::string& key)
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

} // namespace

HostTensor readExternalTensor(const WeightFiles& files, const TensorType& type, const ExternalEntries& entries)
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

    const SharedFile file = files(location->second);
    if (offset > file->size() || (file->size() - offset) / width < elements)
        fail(ErrorCode::BadModel,
             "its file '{}' has {} bytes, too few for a tensor of {} at offset {}; download it again", location->second,
             file->size(), toString(type), offset);
    return {type, std::shared_ptr<const std::byte>(file, file->data() + offset)};
}

} // namespace xmclrt::import::onnx
