#pragma once

#include "ir/fail.hpp"

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <vector>

namespace xmclrt::import {

/// The whole of a regular file. The error gives the reason, and leaves naming the file to the caller.
inline std::vector<std::byte> readFile(const std::filesystem::path& path)
{
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(path, error);
    if (error)
        fail(ErrorCode::InvalidArgument, "{}; check the path of the model", error.message());

    std::vector<std::byte> bytes(size);
    std::ifstream file(path, std::ios::binary);
    if (!file.read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(size)))
        fail(ErrorCode::InvalidArgument, "{}; check that the file can be read", std::generic_category().message(errno));
    return bytes;
}

} // namespace xmclrt::import
