// Operators that take parts of tensors, or join them.
#include "import/onnx/operators.hpp"
#include "import/parts.hpp"
#include "ir/addressing.hpp"

#include <algorithm>

namespace xmclrt::import::onnx {
namespace {

Outputs concatenate(Node& node)
{
    std::vector<Expr> parts = node.inputs();
    const int rank = parts.front().rank();
    const int axis = resolveAxis(node.attribute<int64_t>("axis"), rank);
    // As in ONNX Runtime, the other sizes of a part that adds nothing need not match. Empty loops leave such parts.
    const auto addsNothing = [&](const Expr& part) { return part.rank() == rank && part.shape()[axis] == 0; };
    if (!std::all_of(parts.begin(), parts.end(), addsNothing))
        parts.erase(std::remove_if(parts.begin(), parts.end(), addsNothing), parts.end());
    return concat(parts, axis);
}

Outputs split(Node& node)
{
    const Expr x = node.input(0);
    const int axis = resolveAxis(node.integer("axis", 0), x.rank());
    const int64_t size = x.shape()[axis];
    const int count = node.outputCount();
    if (node.integer("num_outputs", count) != count)
        fail(ErrorCode::BadModel, "'num_outputs' does not match the node's {} outputs", count);

    const Integers sizes =
        node.findList("split", 1, 13).value_or(partsOfAtMost(ir::divideUp(size, count), size, count));
    requireCount("split", sizes.size(), count);
    return splitInto(sizes, x, axis);
}

Expr sliceAxis(const Expr& x, int axis, int64_t start, int64_t end, int64_t step)
{
    if (step == 0)
        fail(ErrorCode::BadModel, "a step cannot be zero");
    const int64_t size = x.shape()[axis];
    if (size == 0)
        return x;
    const bool forward = step > 0;
    // ONNX Runtime reads the largest integer as "to the end" in both directions.
    if (!forward && (end == INT32_MAX || end == INT64_MAX))
        end = INT64_MIN;
    const int64_t last = forward ? size : size - 1;
    start = std::clamp<int64_t>(start < 0 ? start + size : start, 0, last);
    end = std::clamp<int64_t>(end < 0 ? end + size : end, forward ? 0 : -1, last);
    const int64_t distance = forward ? end - start : start - end;
    if (distance <= 0)
        return x.slice(axis, 0, 0);
    // A step beyond the axis takes one element either way, and this keeps strides from overflowing.
    step = std::clamp(step, -size, size);
    return x.slice(axis, start, (distance - 1) / std::abs(step) + 1, step);
}

Outputs slice(Node& node)
{
    Expr x = node.input(0);
    const Integers starts = node.list("starts", 1, 10);
    const Integers ends = node.list("ends", 2, 10);
    const std::optional<Integers> givenAxes = node.findList("axes", 3, 10);
    const std::vector<int> axes = givenAxes ? resolveAxes(*givenAxes, x.rank())
                                            : axesFrom(0, std::min(static_cast<int>(starts.size()), x.rank()));
    const Integers steps = node.findIntegerInput(4).value_or(Integers(axes.size(), 1));
    requireCount("starts", starts.size(), axes.size());
    requireCount("ends", ends.size(), axes.size());
    requireCount("steps", steps.size(), axes.size());
    for (std::size_t i = 0; i < axes.size(); ++i)
        x = sliceAxis(x, axes[i], starts[i], ends[i], steps[i]);
    return x;
}

Outputs gather(Node& node)
{
    const Expr data = node.input(0);
    return data.gather(node.input(1), resolveAxis(node.integer("axis", 0), data.rank()));
}

double padFill(Node& node)
{
    if (node.opset() < 11)
        return node.real("value", 0);
    const std::optional<Expr> given = node.findInput(2);
    if (!given)
        return 0;
    const double fill = node.scalarInput(2);
    const bool isSigned = given->dtype() == DType::I64;
    if (isSigned || given->dtype() == DType::U64)
    {
        const int64_t exact = node.builder().valueOf(given->value()).toIntegers().at(0);
        const bool survives = isSigned ? fill < 0x1p63 && static_cast<int64_t>(fill) == exact
                                       : fill < 0x1p64 && static_cast<uint64_t>(fill) == static_cast<uint64_t>(exact);
        if (!survives)
            fail(ErrorCode::Unsupported, "padding with an integer that float64 cannot hold is not supported");
    }
    return fill;
}

Outputs pad(Node& node)
{
    using Mode = ir::Pad::Mode;
    const Expr x = node.input(0);
    const Integers amounts = node.list("pads", 1, 11);
    const std::vector<int> axes = resolveAxesOrAll(node.findIntegerInput(3), x.rank());
    requireCount("pads", amounts.size(), 2 * axes.size());

    const Mode mode = node.choice<Mode>(
        "mode", {{"constant", Mode::Constant}, {"edge", Mode::Edge}, {"reflect", Mode::Reflect}, {"wrap", Mode::Wrap}});
    ir::Pad padding{Integers(x.rank()), Integers(x.rank()), mode, padFill(node)};
    for (std::size_t i = 0; i < axes.size(); ++i)
    {
        padding.before[axes[i]] = amounts[i];
        padding.after[axes[i]] = amounts[axes.size() + i];
    }
    return x.pad(padding);
}

Outputs centreCropPad(Node& node)
{
    const Expr x = node.input(0);
    const Integers sizes = node.integerInput(1);
    const std::vector<int> axes = resolveAxesOrAll(node.findAttribute<Integers>("axes"), x.rank());
    requireCount("shape", sizes.size(), axes.size());
    requireExtents("shape", sizes, 0);
    ir::Pad padding{Integers(x.rank()), Integers(x.rank())};
    for (std::size_t i = 0; i < axes.size(); ++i)
    {
        const int64_t growth = sizes[i] - x.shape()[axes[i]];
        padding.before[axes[i]] = growth / 2;
        padding.after[axes[i]] = growth - growth / 2;
    }
    return x.pad(padding);
}

/// The border is left, top, right and bottom. A 'scale' is the height and width to keep.
Outputs crop(Node& node)
{
    const Expr x = node.input(0);
    requireRank(x, 4);
    const auto border = node.attribute<Integers>("border");
    requireCount("border", border.size(), 4);
    requireExtents("border", border, 0);
    const Integers within{x.shape()[2] - border[1] - border[3], x.shape()[3] - border[0] - border[2]};
    const Integers sizes = node.findAttribute<Integers>("scale").value_or(within);
    requireCount("scale", sizes.size(), 2);
    return x.slice(2, border[1], sizes[0]).slice(3, border[0], sizes[1]);
}

} // namespace

OperatorTable indexingOperators()
{
    return {
        {"CenterCropPad", {18, centreCropPad}},
        {"Concat", {4, concatenate}},
        {"Crop", {1, crop}},
        {"Gather", {1, gather}},
        {"Pad", {2, pad}},
        {"Slice", {1, slice}},
        {"Split", {2, split}},
    };
}

} // namespace xmclrt::import::onnx
