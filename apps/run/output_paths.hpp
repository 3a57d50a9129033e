#pragma once

#include "run.hpp"

namespace xmcl_command {

/// Throws if an output would replace an input or the other output, or cannot be written. Changes no file.
void checkOutputPaths(const RunOptions& options);

} // namespace xmcl_command
