// The layout of a .xmcl file: a header, and sections that each have a checksum.
#pragma once

#include "xmclrt/model.hpp"

#include <string_view>

namespace xmclrt::container {

/// The values are those of schema.fbs. A file may have others.
enum class Kind : uint32_t
{
    Model = 1,
    Weights = 2,
    Preset = 3,
    PrivateData = 4,
    Binary = 5
};

struct Section
{
    Kind kind;
    std::string name;
    std::string device;
};

/// A file or a buffer.
struct Source
{
    uint64_t size = 0;
    /// Is asked only for what lies within the size.
    std::function<std::vector<std::byte>(uint64_t offset, std::size_t count)> read;

    static Source ofFile(const std::string& path);
    /// The memory must outlive it.
    static Source ofMemory(const void* data, std::size_t bytes);
};

/// Also true if the signature is damaged in one byte, so that the error can say so.
bool looksLikePackage(const Source& source);

class SectionReader
{
public:
    /// Reads and checks the header.
    explicit SectionReader(Source source);

    int version() const { return version_; }
    uint32_t crc() const { return crc_; }
    const ModelInfo& modelInfo() const { return modelInfo_; }
    const std::vector<Section>& sections() const { return sections_; }

    /// Throws unless the section has its checksum.
    std::vector<std::byte> read(std::size_t index) const;

private:
    struct Extent
    {
        uint64_t offset;
        uint64_t bytes;
        uint32_t crc;
    };

    Source source_;
    int version_ = 0;
    uint32_t crc_ = 0;
    ModelInfo modelInfo_;
    std::vector<Section> sections_;
    std::vector<Extent> extents_;
};

/// Returns the header's CRC.
uint32_t writeSections(const std::string& path, const ModelInfo& model,
                       const std::vector<std::pair<Section, std::string_view>>& sections);

} // namespace xmclrt::container
