// The attributes that describe a sliding window.
#pragma once

#include "import/onnx/node.hpp"

namespace xmclrt::import::onnx {

constexpr int firstSpatialAxis = 2;

enum class AutoPad
{
    Explicit,
    Valid,
    SameUpper,
    SameLower
};

AutoPad readAutoPad(Node& node);
/// The lowest value that is allowed is also the default.
Integers readExtents(Node& node, const std::string& name, std::size_t count, int64_t lowest);
/// Reads strides, dilations and padding for the spatial axes of `x`.
ir::Window readWindow(Node& node, const Expr& x, const Integers& kernel);

/// The amounts before each of `rank` axes, and then those after. They are zero if 'auto_pad' is set.
Integers readPads(Node& node, std::size_t rank);

ir::Pool readPool(Node& node, const Expr& x, ir::Pool::Kind kind);
ir::Pool readAveragePool(Node& node, const Expr& x);

} // namespace xmclrt::import::onnx
