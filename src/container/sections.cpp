#include "container/sections.hpp"

#include "ir/files.hpp"

#include <schema_generated.h>
#include <zlib.h>

#include <algorithm>
#include <numeric>

namespace xmclrt::container {
namespace {

/// As in PNG, the first byte and the line ends show a file that was sent as text.
constexpr std::string_view signature = "\x89XMCL\r\n\x1a";
constexpr uint32_t newestVersion = 1;
/// The signature, the version and the size of the table of contents.
constexpr std::size_t leadBytes = 16;
constexpr std::size_t crcBytes = 4;

uint32_t crcOf(std::string_view bytes)
{
    return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

uint32_t wordAt(const std::vector<std::byte>& bytes, std::size_t offset)
{
    uint32_t word = 0;
    for (std::size_t i = sizeof word; i-- > 0;)
        word = word << 8 | std::to_integer<uint32_t>(bytes[offset + i]);
    return word;
}

void appendWord(std::string& bytes, uint32_t word)
{
    for (std::size_t i = 0; i < sizeof word; ++i)
        bytes.push_back(static_cast<char>(word >> 8 * i));
}

[[noreturn]] void failAsDamaged(const std::string& symptom)
{
    fail(ErrorCode::BadModel, "the .xmcl file is damaged: {}; copy or compile it again", symptom);
}

using StoredTensors = std::vector<std::unique_ptr<schema::TensorT>>;

std::vector<TensorInfo> fromStored(const StoredTensors& stored)
{
    std::vector<TensorInfo> tensors;
    for (const auto& tensor : stored)
        tensors.push_back({tensor->name, {elementTypeNamed(tensor->element_type), tensor->shape}, tensor->has_shape});
    return tensors;
}

StoredTensors toStored(const std::vector<TensorInfo>& tensors)
{
    StoredTensors stored;
    for (const TensorInfo& tensor : tensors)
        stored.push_back(std::make_unique<schema::TensorT>(
            schema::TensorT{{}, tensor.name, toString(tensor.type.dtype), tensor.hasShape, tensor.type.shape}));
    return stored;
}

/// Up to the end of its CRC, which has been checked.
std::vector<std::byte> readHeader(const Source& source)
{
    if (!looksLikePackage(source))
        fail(ErrorCode::BadModel, "it is not a .xmcl file; make one with 'xmcl compile'");
    if (source.size < leadBytes + crcBytes)
        failAsDamaged("it ends within its header");
    const uint64_t checkedBytes = leadBytes + uint64_t{wordAt(source.read(0, leadBytes), leadBytes - 4)};
    if (checkedBytes + crcBytes > source.size || checkedBytes >= FLATBUFFERS_MAX_BUFFER_SIZE)
        failAsDamaged("it ends within its header");
    std::vector<std::byte> header = source.read(0, checkedBytes + crcBytes);
    if (crcOf(asText(header).substr(0, checkedBytes)) != wordAt(header, checkedBytes))
        failAsDamaged("its header does not have its checksum");
    return header;
}

} // namespace

Source Source::ofFile(const std::string& path)
{
    const auto file = std::make_shared<InputFile>(path);
    return {file->size(), [file](uint64_t offset, std::size_t count) { return file->read(offset, count); }};
}

Source Source::ofMemory(const void* data, std::size_t bytes)
{
    return {bytes, [first = static_cast<const std::byte*>(data)](uint64_t offset, std::size_t count) {
                return std::vector<std::byte>(first + offset, first + offset + count);
            }};
}

bool looksLikePackage(const Source& source)
{
    if (source.size < signature.size())
        return false;
    const std::vector<std::byte> start = source.read(0, signature.size());
    return std::inner_product(signature.begin(), signature.end(), asText(start).begin(), 0, std::plus(),
                              std::not_equal_to()) <= 1;
}

SectionReader::SectionReader(Source source) : source_(std::move(source))
{
    const std::vector<std::byte> header = readHeader(source_);
    crc_ = wordAt(header, header.size() - crcBytes);
    const uint32_t version = wordAt(header, signature.size());
    if (version == 0 || version > newestVersion)
        fail(ErrorCode::Unsupported, "version {} of the .xmcl format is not supported; update xmcl", version);
    version_ = static_cast<int>(version);

    const auto* table = reinterpret_cast<const uint8_t*>(header.data()) + leadBytes;
    const std::size_t tableBytes = header.size() - leadBytes - crcBytes;
    flatbuffers::Verifier verifier(table, tableBytes);
    if (!schema::VerifyContentsBuffer(verifier))
        failAsDamaged("its table of contents cannot be read");
    const std::unique_ptr<schema::ContentsT> contents = schema::UnPackContents(table);

    modelInfo_ = {contents->format, fromStored(contents->inputs), fromStored(contents->outputs), {}, {}};
    for (const auto& entry : contents->operators)
        modelInfo_.operators[entry->name] = entry->count;
    uint64_t offset = header.size();
    for (const auto& section : contents->sections)
    {
        if (section->bytes > source_.size - offset)
            failAsDamaged("it is cut short");
        sections_.push_back({static_cast<Kind>(section->kind), section->name, section->device});
        extents_.push_back({offset, section->bytes, section->crc});
        offset += section->bytes;
    }
    if (offset != source_.size)
        failAsDamaged(fmt::format("{} bytes follow its last section", source_.size - offset));
}

std::vector<std::byte> SectionReader::read(std::size_t index) const
{
    std::vector<std::byte> bytes = source_.read(extents_[index].offset, extents_[index].bytes);
    if (crcOf(asText(bytes)) != extents_[index].crc)
        failAsDamaged(fmt::format("section {} does not have its checksum", index));
    return bytes;
}

uint32_t writeSections(const std::string& path, const ModelInfo& model,
                       const std::vector<std::pair<Section, std::string_view>>& sections)
{
    schema::ContentsT contents;
    contents.format = model.format;
    contents.inputs = toStored(model.inputs);
    contents.outputs = toStored(model.outputs);
    for (const auto& [name, count] : model.operators)
        contents.operators.push_back(std::make_unique<schema::OperatorCountT>(schema::OperatorCountT{{}, name, count}));
    std::vector<std::string_view> pieces(1);
    for (const auto& [section, bytes] : sections)
    {
        contents.sections.push_back(std::make_unique<schema::SectionT>(schema::SectionT{
            {}, static_cast<schema::Kind>(section.kind), section.name, section.device, bytes.size(), crcOf(bytes)}));
        pieces.push_back(bytes);
    }
    flatbuffers::FlatBufferBuilder table;
    table.Finish(schema::Contents::Pack(table, &contents));

    std::string header(signature);
    appendWord(header, newestVersion);
    appendWord(header, table.GetSize());
    header.append(reinterpret_cast<const char*>(table.GetBufferPointer()), table.GetSize());
    const uint32_t crc = crcOf(header);
    appendWord(header, crc);
    pieces[0] = header;
    replaceFile(path, pieces, Keeping::Document);
    return crc;
}

} // namespace xmclrt::container
