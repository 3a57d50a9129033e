#include "npy.hpp"

#include "files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <stdexcept>
#include <string_view>

namespace xmcl_command {
namespace {

using xmclrt::DType;

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t versionBytes = 2;
constexpr std::size_t dataAlignment = 64;

constexpr std::array<std::pair<DType, std::string_view>, 12> descriptors = {{{DType::F32, "<f4"},
                                                                             {DType::F16, "<f2"},
                                                                             {DType::F64, "<f8"},
                                                                             {DType::I8, "|i1"},
                                                                             {DType::U8, "|u1"},
                                                                             {DType::I16, "<i2"},
                                                                             {DType::U16, "<u2"},
                                                                             {DType::I32, "<i4"},
                                                                             {DType::U32, "<u4"},
                                                                             {DType::I64, "<i8"},
                                                                             {DType::U64, "<u8"},
                                                                             {DType::Bool, "|b1"}}};

/// Removes the first `bytes` of `rest` and returns them.
std::string_view take(std::string_view& rest, std::size_t bytes)
{
    if (rest.size() < bytes)
        throw std::runtime_error("the file is truncated");
    const std::string_view taken = rest.substr(0, bytes);
    rest.remove_prefix(bytes);
    return taken;
}

std::string_view takeHeader(std::string_view& rest)
{
    if (rest.substr(0, magic.size()) != magic)
        throw std::runtime_error("it is not a .npy file; write it with numpy.save");
    take(rest, magic.size());
    const std::size_t lengthBytes = take(rest, versionBytes)[0] == 1 ? 2 : 4;
    std::size_t length = 0;
    for (std::size_t i = 0; i < lengthBytes; ++i)
        length |= std::size_t{static_cast<unsigned char>(take(rest, 1)[0])} << (8 * i);
    return take(rest, length);
}

/// The text between `open` and `close` after a key of the header, which is a Python dictionary.
std::string_view field(std::string_view header, std::string_view key, char open, char close)
{
    const std::size_t opening = header.find(open, header.find(':', header.find(key)));
    const std::size_t closing = header.find(close, opening + 1);
    if (opening == std::string_view::npos || closing == std::string_view::npos)
        throw std::runtime_error(fmt::format("its header has no valid {}", key));
    return header.substr(opening + 1, closing - opening - 1);
}

DType parseDType(std::string_view descriptor)
{
    for (const auto& [dtype, known] : descriptors)
        if (known == descriptor)
            return dtype;
    throw std::runtime_error(
        fmt::format("its type '{}' is not a little-endian float, integer or bool; convert it with astype", descriptor));
}

xmclrt::Shape parseShape(std::string_view tuple)
{
    xmclrt::Shape shape;
    for (std::size_t at = 0; (at = tuple.find_first_not_of(", ", at)) != std::string_view::npos;)
    {
        const auto [end, error] = std::from_chars(tuple.data() + at, tuple.data() + tuple.size(), shape.emplace_back());
        if (error != std::errc())
            throw std::runtime_error(fmt::format("its shape ({}) is not a list of sizes", tuple));
        at = end - tuple.data();
    }
    return shape;
}

xmclrt::HostTensor parse(std::string_view rest)
{
    const std::string_view header = takeHeader(rest);
    // fortran_order is the header's only boolean.
    if (header.find("True") != std::string_view::npos)
        throw std::runtime_error("it is in Fortran order; convert it with numpy.ascontiguousarray");
    const xmclrt::TensorType type{parseDType(field(header, "descr", '\'', '\'')),
                                  parseShape(field(header, "shape", '(', ')'))};
    if (static_cast<std::size_t>(type.elements()) > rest.size() / byteSize(type.dtype))
        throw std::runtime_error(fmt::format("the file is truncated: it is too short for {}", toString(type)));
    const auto* data = reinterpret_cast<const std::byte*>(rest.data());
    return xmclrt::HostTensor::fromBytes(type, {data, data + type.bytes()});
}

std::string formatHeader(const xmclrt::TensorType& type)
{
    const auto* descriptor = std::find_if(descriptors.begin(), descriptors.end(),
                                          [&](const auto& entry) { return entry.first == type.dtype; });
    std::string sizes;
    for (const int64_t size : type.shape)
        sizes += fmt::format("{},", size);
    std::string header =
        fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({})}}", descriptor->second, sizes);

    const std::size_t lengthBytes = 2;
    const std::size_t unpadded = magic.size() + versionBytes + lengthBytes + header.size();
    header.append(dataAlignment - 1 - unpadded % dataAlignment, ' ') += '\n';
    const std::string versionAndLength = {1, 0, static_cast<char>(header.size() & 0xff),
                                          static_cast<char>(header.size() >> 8)};
    return std::string(magic) + versionAndLength + header;
}

} // namespace

xmclrt::HostTensor readNpy(const std::filesystem::path& path)
{
    const std::string contents = readFile(path);
    try
    {
        return parse(contents);
    }
    catch (const std::runtime_error& error)
    {
        throw std::runtime_error(fmt::format("cannot read '{}': {}", path.string(), error.what()));
    }
}

void writeNpy(const std::filesystem::path& path, const xmclrt::HostTensor& tensor)
{
    std::string contents = formatHeader(tensor.type);
    contents.append(reinterpret_cast<const char*>(tensor.data.get()), tensor.type.bytes());
    writeFile(path, contents);
}

} // namespace xmcl_command
