#pragma once

#include "exec/plan.hpp"

namespace xmclrt::exec {

/// Joins runs of small steps into one launch each, if the target can. The blueprint has a step for each of the
/// schedule's.
Blueprint withChains(Blueprint blueprint, const ir::Schedule& schedule, const ir::Target& target);

/// When a chain's rounds ended in its last run, in seconds from its start.
std::vector<double> readRoundEnds(cl_command_queue queue, const Buffer& records, std::size_t count,
                                  double launchSeconds);

} // namespace xmclrt::exec
