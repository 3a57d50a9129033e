#pragma once

#include <sstream>
#include <string>
#include <utility>

namespace xmclrt {

/// Major and minor.
using Version = std::pair<int, int>;

/// Platforms and devices must report their version as "OpenCL <major>.<minor> <anything>".
inline Version parseVersion(const std::string& text)
{
    Version version;
    std::string prefix;
    char dot = 0;
    std::istringstream(text) >> prefix >> version.first >> dot >> version.second;
    return version;
}

} // namespace xmclrt
