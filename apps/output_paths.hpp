#pragma once

#include <string>
#include <vector>

/// Checks to make before any work is done. They change no file.
namespace xmcl_command {

/// Throws if an output would replace an input or another output, or cannot be written. Skips empty names.
void checkOutputFiles(const std::vector<std::string>& outputs, std::vector<std::string> inputs);

/// Throws unless the folder can be written, or created with its missing parents.
void checkOutputFolder(const std::string& folder);

} // namespace xmcl_command
