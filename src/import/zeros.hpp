#pragma once

#include "import/expr.hpp"
#include "ir/fail.hpp"

namespace xmclrt::import {

/// Lengthens an axis with zeros. Unlike a Pad, this leaves constant weights constant.
inline Expr extendWithZeros(const Expr& x, int axis, int64_t length)
{
    constexpr int64_t maxZeros = 1 << 28;
    TensorType zeros{x.dtype(), x.shape()};
    zeros.shape[axis] = length - x.shape()[axis];
    if (zeros.elements() > maxZeros)
        fail(ErrorCode::Unsupported, "extending a tensor by {} zeros is not supported", toString(zeros.shape));
    const HostTensor tail = HostTensor::fromBytes(zeros, std::vector<std::byte>(zeros.bytes()));
    return concat({x, x.sibling(x.builder().constant(tail))}, axis);
}

} // namespace xmclrt::import
