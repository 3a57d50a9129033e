#include "kernels/launch.hpp"

#include <xxhash.h>

namespace xmclrt::kernels {

Table tableOf(const HostTensor& tensor)
{
    const std::size_t bytes = tensor.type.bytes();
    return {XXH3_64bits(tensor.data.get(), bytes), bytes, [tensor] { return tensor; }};
}

} // namespace xmclrt::kernels
