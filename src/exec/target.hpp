#pragma once

#include "ir/schedule.hpp"
#include "xmclrt/graph.hpp"

namespace xmclrt::exec {

/// What the driver claims. Allocates and builds nothing.
ir::DeviceTraits claimedTraits(const Context& context);

/// The same, less the vendor paths that fail their probe.
ir::DeviceTraits traitsOf(Context& context, Precision precision);

ir::Target targetFor(const ir::DeviceTraits& device, Precision precision, bool pinsSizes);

} // namespace xmclrt::exec
