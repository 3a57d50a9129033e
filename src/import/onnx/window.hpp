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

} // namespace xmclrt::import::onnx
