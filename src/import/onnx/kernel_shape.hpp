#pragma once

#include "import/onnx/window.hpp"
#include "import/operands.hpp"

namespace xmclrt::import::onnx {

/// The window of a convolution's weights, checked against the input's rank and the attribute that repeats it.
inline Integers readKernelShape(Node& node, const Expr& x, const Expr& weights)
{
    requireRankAtLeast(x, firstSpatialAxis + 1);
    requireRank(weights, x.rank());
    Integers kernel(weights.shape().begin() + firstSpatialAxis, weights.shape().end());
    if (node.findAttribute<Integers>("kernel_shape").value_or(kernel) != kernel)
        fail(ErrorCode::BadModel, "'kernel_shape' does not match weights of shape {}", toString(weights.shape()));
    return kernel;
}

inline ir::Convolution readConvolution(Node& node, const Expr& x, const Expr& weights)
{
    return {readWindow(node, x, readKernelShape(node, x, weights)), node.integer("group", 1)};
}

} // namespace xmclrt::import::onnx
