#pragma once

#include "ir/schedule.hpp"
#include "xmclrt/graph.hpp"

namespace xmclrt::exec {

/// Asks the driver, and tries the vendor paths that the device might have.
ir::DeviceTraits traitsOf(Context& context);

ir::Target targetFor(const ir::DeviceTraits& device, Precision precision, bool pinsSizes);

} // namespace xmclrt::exec
