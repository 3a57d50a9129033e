#include "files.hpp"

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

namespace xmcl_command {

std::string readFile(const std::filesystem::path& path)
{
    std::ifstream file(path, std::ios::binary);
    std::string contents;
    // In blocks, because a pipe has no size to ask for.
    std::array<char, 1 << 16> block{};
    while (file.read(block.data(), block.size()).gcount() > 0)
        contents.append(block.data(), file.gcount());
    if (!file.eof())
        throw std::system_error(errno, std::generic_category(), "cannot read '" + path.string() + "'");
    return contents;
}

void writeFile(const std::filesystem::path& path, std::string_view contents)
{
    std::ofstream file(path, std::ios::binary);
    file << contents;
    file.close();
    if (!file)
        throw std::system_error(errno, std::generic_category(), "cannot write '" + path.string() + "'");
}

} // namespace xmcl_command
