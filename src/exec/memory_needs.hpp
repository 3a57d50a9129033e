#pragma once

#include "exec/lowering.hpp"
#include "ir/schedule.hpp"

namespace xmclrt::exec {

/// What a run's first stage needs on the target.
MemoryNeeds memoryNeedsOf(const Stage& stage, const Signature& signature, const ir::Target& target);

} // namespace xmclrt::exec
