#pragma once

#include "xmclrt/tensor.hpp"

namespace xmclrt::ir {

/// A tensor that takes over elements which are already of its type.
template <typename Element>
HostTensor tensorOf(TensorType type, std::vector<Element> elements)
{
    const auto owner = std::make_shared<std::vector<Element>>(std::move(elements));
    return {std::move(type), {owner, reinterpret_cast<const std::byte*>(owner->data())}};
}

/// The same with one axis.
template <typename Element>
HostTensor vectorOf(DType dtype, std::vector<Element> elements)
{
    TensorType type{dtype, {static_cast<int64_t>(elements.size())}};
    return tensorOf(std::move(type), std::move(elements));
}

} // namespace xmclrt::ir
