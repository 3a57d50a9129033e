#pragma once

#include "ir/schedule.hpp"
#include "kernels/launch.hpp"

namespace xmclrt::kernels {

/// A launch that does a step for several sets of the caller's tensors. `copies` gives, for each set, the storage that
/// stands for each of the step's own. Its grid is that of one set: a multiple of it does as many sets.
Launch repeated(const Launch& launch, const std::vector<ir::Storage>& storages,
                const std::vector<std::vector<int>>& copies);

} // namespace xmclrt::kernels
