#pragma once

#include "ir/schedule.hpp"
#include "xmclrt/context.hpp"

namespace xmclrt::exec {

/// Whether a few small layers build and give the right answer with the first kernels whose names start so, chained if
/// those can be. No driver promises inline PTX, and one that fails here gets other kernels.
bool passesProbe(Context& context, const ir::Target& target, const std::string& kernel);

} // namespace xmclrt::exec
