#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace xmclrt::kernels {

/// The macros that start_product() in nvidia/hopper.cl needs for this many columns, by name.
std::map<std::string, std::string> productMacros(int64_t columns);

} // namespace xmclrt::kernels
