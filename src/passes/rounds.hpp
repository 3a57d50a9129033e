#pragma once

#include "ir/schedule.hpp"

namespace xmclrt::passes {

/// Marks the steps that can run side by side. Where tensors are small, each also moves to the earliest round that it
/// can.
void formRounds(ir::Schedule& schedule);

} // namespace xmclrt::passes
