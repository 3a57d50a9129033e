#pragma once

#include "exec/plan.hpp"

namespace xmclrt::exec {

/// Joins runs of small steps into one launch each, if the target can. The blueprint has a step for each of the
/// schedule's.
Blueprint withChains(Blueprint blueprint, const ir::Schedule& schedule, const ir::Target& target);

/// When each round of a chain's last run ended, counted from its start: in seconds, or on a CPU in billions of cycles.
std::vector<double> readRoundEnds(cl_command_queue queue, const Buffer& records, std::size_t count);

} // namespace xmclrt::exec
