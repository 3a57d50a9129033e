#pragma once

#include "ir/schedule.hpp"

namespace xmclrt::passes {

/// Makes bands of the runs of steps whose images are too large for a CPU's cache, and shrinks their windows.
void formBands(ir::Schedule& schedule, const ir::Target& target);

} // namespace xmclrt::passes
