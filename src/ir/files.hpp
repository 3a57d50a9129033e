// Reading and writing whole files. An error gives the reason, and leaves naming the file to the caller.
#pragma once

#include "ir/fail.hpp"

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string_view>
#include <vector>

namespace xmclrt {

/// A regular file, open for reading.
class InputFile
{
public:
    explicit InputFile(const std::filesystem::path& path);

    uint64_t size() const { return size_; }
    std::vector<std::byte> read(uint64_t offset, std::size_t count);

private:
    uint64_t size_ = 0;
    std::ifstream stream_;
};

std::vector<std::byte> readFile(const std::filesystem::path& path);

inline std::string_view asText(const std::vector<std::byte>& bytes)
{
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

enum class Keeping
{
    /// For its owner only, and a crash of the machine may damage it.
    PrivateCache,
    Document
};

/// How the name of a file starts while replaceFile() writes it.
constexpr std::string_view unfinishedFilePrefix = ".xmcl-";

/// Readers see the earlier file or the whole of the new one. After a failure nothing has changed.
void replaceFile(const std::filesystem::path& path, const std::vector<std::string_view>& pieces, Keeping keeping);

} // namespace xmclrt
