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

ir::Window readWindow(Node& node, const Expr& x, const Integers& kernel)
{
    const std::size_t rank = x.rank() - firstSpatialAxis;
    requireCount("kernel_shape", kernel.size(), rank);
    requireExtents("kernel_shape", kernel, 1);
    const Integers strides = readExtents(node, "strides", rank, 1);
    const Integers dilations = readExtents(node, "dilations", rank, 1);
    const Integers pads = readExtents(node, "pads", 2 * rank, 0);
    const AutoPad autoPad = readAutoPad(node);
    if (autoPad != AutoPad::Explicit && pads != Integers(2 * rank, 0))
        fail(ErrorCode::BadModel, "'pads' and 'auto_pad' cannot both be given");

    ir::Window window;
    for (std::size_t i = 0; i < rank; ++i)
    {
        window.push_back({kernel[i], strides[i], dilations[i], pads[i], pads[rank + i]});
        if (autoPad == AutoPad::SameUpper || autoPad == AutoPad::SameLower)
            padToSame(window.back(), x.shape()[firstSpatialAxis + i], autoPad == AutoPad::SameUpper);
    }
    return window;
}

} // namespace xmclrt::import::onnx
