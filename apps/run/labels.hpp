#pragma once

#include <string>
#include <vector>

namespace xmcl_command {

/// One label a line, by class id. A blank line between labels keeps its id.
std::vector<std::string> readLabels(const std::string& path);

} // namespace xmcl_command
