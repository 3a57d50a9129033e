#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace xmcl_command {

/// These throw an error that names the file and the system's reason.
std::string readFile(const std::filesystem::path& path);
void writeFile(const std::filesystem::path& path, std::string_view contents);

} // namespace xmcl_command
