#pragma once

#include "ir/schedule.hpp"

namespace xmclrt::passes {

/// A deep layer with few outputs cannot fill a GPU. It becomes a step that sums parts of its depth apart, and one that
/// adds those in a fixed order and does the fused work.
void splitDeepLayers(ir::Schedule& schedule, const ir::Target& target);

} // namespace xmclrt::passes
