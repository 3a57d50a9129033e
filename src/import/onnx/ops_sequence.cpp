// Operators on sequences of tensors, which PyTorch writes for lists and for splits whose sizes are open.
#include "import/onnx/limits.hpp"
#include "import/onnx/operators.hpp"
#include "import/onnx/translation.hpp"
#include "import/parts.hpp"
#include "ir/addressing.hpp"

namespace xmclrt::import::onnx {
namespace {

using Exprs = std::vector<Expr>;

Expr sequenceOf(Node& node, Exprs items)
{
    node.scope().countInlinedNodes(static_cast<int64_t>(items.size()));
    return node.scope().sequences().add(node.builder(), std::move(items));
}

const Exprs& readItems(Node& node)
{
    return node.scope().sequences().itemsOf(node.input(0));
}

/// A negative position counts from the end. Without the input, the position is `last`.
int64_t readPosition(Node& node, int index, int64_t length, int64_t last)
{
    const int64_t given = node.findInput(index) ? node.singleInteger(index) : last;
    const int64_t position = given < 0 ? given + length : given;
    if (position < 0 || position > last)
        fail(ErrorCode::BadModel, "position {} is outside a sequence of {}", given, length);
    return position;
}

int64_t readPositionOfItem(Node& node, const Exprs& items)
{
    const auto length = static_cast<int64_t>(items.size());
    return readPosition(node, 1, length, length - 1);
}

Outputs empty(Node& node)
{
    node.ignore("dtype");
    return sequenceOf(node, {});
}

Outputs construct(Node& node)
{
    return sequenceOf(node, node.inputs());
}

Outputs countItems(Node& node)
{
    return node.expr(node.builder().scalar(static_cast<double>(readItems(node).size()), DType::I64));
}

Outputs at(Node& node)
{
    const Exprs& items = readItems(node);
    return items[readPositionOfItem(node, items)];
}

Outputs insert(Node& node)
{
    Exprs items = readItems(node);
    const auto length = static_cast<int64_t>(items.size());
    items.insert(items.begin() + readPosition(node, 2, length, length), node.input(1));
    return sequenceOf(node, std::move(items));
}

Outputs erase(Node& node)
{
    Exprs items = readItems(node);
    items.erase(items.begin() + readPositionOfItem(node, items));
    return sequenceOf(node, std::move(items));
}

Outputs join(Node& node)
{
    const Exprs& items = readItems(node);
    if (items.empty())
        fail(ErrorCode::BadModel, "the sequence is empty");
    const auto axis = node.attribute<int64_t>("axis");
    return node.flag("new_axis") ? stack(items, axis) : concat(items, resolveAxis(axis, items.front().rank()));
}

/// The input lists the sizes of the parts, or is a scalar for all of them.
Integers readPartSizes(Node& node, int64_t size)
{
    Integers given = node.findIntegerInput(1).value_or(Integers{1});
    if (node.findInput(1) && node.input(1).rank() > 0)
        return given;
    requireExtents("split", given, 1);
    const int64_t count = ir::divideUp(size, given[0]);
    requireIterationsWithinLimit(count);
    return partsOfAtMost(given[0], size, count);
}

Outputs split(Node& node)
{
    const Expr x = node.input(0);
    const int axis = resolveAxis(node.integer("axis", 0), x.rank());
    Exprs parts = splitInto(readPartSizes(node, x.shape()[axis]), x, axis);
    if (!node.flag("keepdims", true) && !node.findInput(1))
        for (Expr& part : parts)
            part = itemAt(part, axis, 0);
    return sequenceOf(node, std::move(parts));
}

} // namespace

OperatorTable sequenceOperators()
{
    return {
        {"ConcatFromSequence", {11, join, Takes::Sequences}},
        {"SequenceAt", {11, at, Takes::Sequences}},
        {"SequenceConstruct", {11, construct}},
        {"SequenceEmpty", {11, empty}},
        {"SequenceErase", {11, erase, Takes::Sequences}},
        {"SequenceInsert", {11, insert, Takes::Sequences}},
        {"SequenceLength", {11, countItems, Takes::Sequences}},
        {"SplitToSequence", {11, split}},
    };
}

} // namespace xmclrt::import::onnx
