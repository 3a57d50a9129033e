#include "ir/custom_kernel.hpp"

#include "ir/fail.hpp"

#include <algorithm>

namespace xmclrt::ir {

ValueArgument layoutArgument(const Shape& shape, const Strides& strides)
{
    constexpr std::size_t maxRank = 8;
    struct
    {
        int32_t rank;
        int32_t elements;
        int32_t sizes[maxRank];
        int32_t strides[maxRank];
    } layout{};
    if (shape.size() > maxRank || elementCount(shape) > INT32_MAX)
        fail(ErrorCode::Unsupported, "a kernel's array has at most {} axes and {} elements, but this one is {}",
             maxRank, INT32_MAX, toString(shape));
    layout.rank = static_cast<int32_t>(shape.size());
    layout.elements = static_cast<int32_t>(elementCount(shape));
    std::copy(shape.begin(), shape.end(), layout.sizes);
    std::copy(strides.begin(), strides.end(), layout.strides);
    return ValueArgument::of(layout);
}

} // namespace xmclrt::ir
