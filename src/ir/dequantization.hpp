// Quantised weights stay bytes for as long as possible: most are never needed as floats.
#pragma once

#include "ir/addressing.hpp"

namespace xmclrt::ir {

/// What is still to be done to a constant's bytes, after their cast to float32.
struct Dequantization
{
    struct Step
    {
        /// Sub or Mul.
        Op op = Op::Mul;
        HostTensor operand;
        /// Of the operand, for each of the bytes.
        Addressing addressing;
    };
    std::vector<Step> steps;
    /// Those that are still in use. Reshapes of the constant share them.
    std::shared_ptr<std::weak_ptr<const std::byte>> floats = std::make_shared<std::weak_ptr<const std::byte>>();

    HostTensor applyTo(const HostTensor& levels) const;
};

/// Folds a node without computing its floats, if it dequantises bytes or only moves those that are dequantised.
std::optional<Constant> foldLazily(const Primitive& primitive, const std::vector<Constant>& operands,
                                   const TensorType& type);

} // namespace xmclrt::ir
