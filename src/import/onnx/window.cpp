#include "import/onnx/window.hpp"

#include "import/operands.hpp"

#include <algorithm>

namespace xmclrt::import::onnx {

AutoPad readAutoPad(Node& node)
{
    return node.choice<AutoPad>("auto_pad", {{"NOTSET", AutoPad::Explicit},
                                             {"", AutoPad::Explicit},
                                             {"VALID", AutoPad::Valid},
                                             {"SAME_UPPER", AutoPad::SameUpper},
                                             {"SAME_LOWER", AutoPad::SameLower}});
}

Integers readExtents(Node& node, const std::string& name, std::size_t count, int64_t lowest)
{
    const Integers values = node.findAttribute<Integers>(name).value_or(Integers(count, lowest));
    requireCount(name, values.size(), count);
    requireExtents(name, values, lowest);
    return values;
}

Integers readPads(Node& node, std::size_t rank)
{
    Integers pads = readExtents(node, "pads", 2 * rank, 0);
    if (readAutoPad(node) != AutoPad::Explicit && pads != Integers(2 * rank, 0))
        fail(ErrorCode::BadModel, "'pads' and 'auto_pad' cannot both be given");
    return pads;
}

ir::Window readWindow(Node& node, const Expr& x, const Integers& kernel)
{
    const std::size_t rank = x.rank() - firstSpatialAxis;
    requireCount("kernel_shape", kernel.size(), rank);
    requireExtents("kernel_shape", kernel, 1);
    const Integers strides = readExtents(node, "strides", rank, 1);
    const Integers dilations = readExtents(node, "dilations", rank, 1);
    const Integers pads = readPads(node, rank);
    const AutoPad autoPad = readAutoPad(node);

    ir::Window window;
    for (std::size_t i = 0; i < rank; ++i)
    {
        window.push_back({kernel[i], strides[i], dilations[i], pads[i], pads[rank + i]});
        if (autoPad == AutoPad::SameUpper || autoPad == AutoPad::SameLower)
            padToSame(window.back(), x.shape()[firstSpatialAxis + i], autoPad == AutoPad::SameUpper);
    }
    return window;
}

ir::Pool readPool(Node& node, const Expr& x, ir::Pool::Kind kind)
{
    requireRankAtLeast(x, firstSpatialAxis + 1);
    return {kind, readWindow(node, x, node.attribute<Integers>("kernel_shape")), node.flag("ceil_mode")};
}

ir::Pool readAveragePool(Node& node, const Expr& x)
{
    using Kind = ir::Pool::Kind;
    return readPool(node, x, node.flag("count_include_pad") ? Kind::AverageWithPadding : Kind::Average);
}

} // namespace xmclrt::import::onnx
