#include "kernels/launch.hpp"

#include "kernels/spelling.hpp"

#include <xxhash.h>

#include <algorithm>

namespace xmclrt::kernels {

Table tableOf(const HostTensor& tensor)
{
    const std::size_t bytes = tensor.type.bytes();
    return {XXH3_64bits(tensor.data.get(), bytes), bytes,
            [=](std::byte* to) { std::copy_n(tensor.data.get(), bytes, to); }};
}

std::string programOf(const Launch& launch)
{
    return launch.isWhole ? launch.source
                          : sourceOf({"common/alone.cl"}) + launch.source + sourceOf({"common/kernel.cl"});
}

} // namespace xmclrt::kernels
