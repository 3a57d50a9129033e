#pragma once

#include <filesystem>
#include <string>

namespace xmcl_command {

/// FFmpeg takes what precedes a colon in a relative path for a protocol.
inline std::string pathForFFmpeg(const std::string& path)
{
    return std::filesystem::absolute(path).string();
}

} // namespace xmcl_command
