// Operators that choose elements by their values. Where the number chosen depends on them, only that is read back.
#include "import/onnx/operators.hpp"
#include "import/positions.hpp"
#include "import/rearrangements.hpp"
#include "import/suppression.hpp"

#include <algorithm>

namespace xmclrt::import::onnx {
namespace {

using Kind = ir::Reduce::Kind;

Outputs topK(Node& node)
{
    const Expr x = node.input(0);
    const int axis = resolveAxis(node.integer("axis", -1), x.rank());
    const int64_t count = node.opset() < 10 ? node.attribute<int64_t>("k") : node.singleInteger(1);
    // Where any order will do, so will the sorted one.
    node.ignore("sorted");
    const Expr positions = x.topK(axis, count, node.flag("largest", true));
    return std::vector{x.gatherElements(positions, axis), positions};
}

Outputs nonZero(Node& node)
{
    return coordinatesOfNonZero(node.input(0));
}

/// The input and the axis to work along. Without the attribute, the input is flattened.
std::pair<Expr, int> readInputAndAxis(Node& node)
{
    const Expr x = node.input(0);
    if (const std::optional<int64_t> axis = node.findAttribute<int64_t>("axis"))
        return {x, resolveAxis(*axis, x.rank())};
    return {x.reshape({elementCount(x.shape())}), 0};
}

Outputs compress(Node& node)
{
    const auto [x, axis] = readInputAndAxis(node);
    const Expr condition = node.input(1);
    requireRank(condition, 1);
    return x.gather(positionsOfNonZero(condition.slice(0, 0, std::min(condition.shape()[0], x.shape()[axis]))), axis);
}

/// For each element of a matrix, how many distinct smaller values its column has. All NaNs count as one value.
Expr ranksInColumns(const Expr& keys)
{
    ir::Builder& builder = keys.builder();
    const int64_t rows = keys.shape()[0];
    const Expr order = keys.topK(0, rows, false);
    const Expr sorted = keys.gatherElements(order, 0);
    const Expr previous = sorted.gather((positionsUpTo(builder, rows) - 1).apply(ir::Op::Max, 0), 0);
    const auto equalsPrevious = [&](const Expr& x) { return x.apply(ir::Op::Equal, previous).cast(DType::I64); };
    // Only a NaN differs from itself, and only NaNs follow one.
    const Expr rises = equalsPrevious(previous) - equalsPrevious(sorted);
    return filledWith(builder, keys.shape(), 0).scatter(order, rises.scan(Kind::Sum, 0), {});
}

/// For each slice along an axis, how many distinct slices come before it in lexicographic order.
Expr ranksOfSlices(const Expr& x, int axis)
{
    const int64_t count = x.shape()[axis];
    if (elementCount(x.shape()) == 0)
        return filledWith(x.builder(), {count}, 0);

    // The ranks of two neighbouring columns make one key, so each round halves the columns.
    Expr ranks = ranksInColumns(flattenAt(moveAxis(x, axis, 0), 1));
    while (ranks.shape()[1] > 1)
    {
        const int64_t pairs = ranks.shape()[1] / 2;
        const Expr keys = ranks.slice(1, 0, pairs, 2) * static_cast<double>(count) + ranks.slice(1, 1, pairs, 2);
        ranks = ranksInColumns(concat({keys, ranks.slice(1, 2 * pairs, ranks.shape()[1] % 2)}, 1));
    }
    return ranks.reshape({count});
}

Outputs unique(Node& node)
{
    ir::Builder& builder = node.builder();
    const auto [x, axis] = readInputAndAxis(node);
    const int64_t length = x.shape()[axis];
    Expr inverse = ranksOfSlices(x, axis);
    const int64_t count = length == 0 ? 0 : readCount(inverse.reduce(Kind::Max, {0}), inverse) + 1;
    Expr firsts = filledWith(builder, {count}, static_cast<double>(length))
                      .scatter(inverse, positionsUpTo(builder, length), {0, Kind::Min});
    const Expr zeros = filledWith(builder, {count}, 0);
    if (!node.flag("sorted", true))
    {
        const Expr order = firsts.topK(0, count, false);
        firsts = firsts.gather(order, 0);
        inverse = zeros.scatter(order, positionsUpTo(builder, count), {}).gather(inverse, 0);
    }
    const Expr occurrences = zeros.scatter(inverse, filledWith(builder, {length}, 1), {0, Kind::Sum});
    return std::vector{x.gather(firsts, axis), firsts, inverse, occurrences};
}

Expr thresholdInput(Node& node, int index, std::string_view name)
{
    const Expr threshold = node.findInput(index).value_or(filledWith(node.builder(), {}, 0, DType::F32));
    requireCount(name, elementCount(threshold.shape()), 1);
    return threshold.cast(DType::F32).reshape({1});
}

/// A row for each class of each image: how many boxes survive, their numbers, and then the kernel's working memory.
Expr survivorRows(Node& node, const Expr& boxes, const Expr& scores)
{
    const int64_t anchors = scores.shape()[2];
    const int64_t wanted = node.findInput(2) ? node.singleInteger(2) : 0;
    const int64_t limit = std::clamp<int64_t>(wanted, 0, anchors);
    const Expr overlapThreshold = thresholdInput(node, 3, "iou_threshold");
    if (const std::optional<HostTensor> constant = node.builder().findConstant(overlapThreshold.value()))
        if (const float value = constant->toFloats()[0]; !(value >= 0 && value <= 1))
            fail(ErrorCode::BadModel, "'iou_threshold' must lie between 0 and 1, but is {}", value);
    Suppression how{overlapThreshold, {}, limit, node.flag("center_point_box")};
    if (node.findInput(4))
        how.scoreThreshold = thresholdInput(node, 4, "score_threshold");
    if (limit == 0)
        return filledWith(node.builder(), {scores.shape()[0] * scores.shape()[1], 1}, 0, DType::I32);
    return suppressInEachClass(boxes, scores, how);
}

Outputs nonMaxSuppression(Node& node)
{
    const Expr boxes = node.input(0).cast(DType::F32);
    const Expr scores = node.input(1).cast(DType::F32);
    requireRank(scores, 3);
    if (boxes.shape() != Shape{scores.shape()[0], scores.shape()[2], 4})
        fail(ErrorCode::BadModel, "boxes of shape {} do not go with scores of shape {}", toString(boxes.shape()),
             toString(scores.shape()));

    const Expr rows = survivorRows(node, boxes, scores);
    const auto [row, place] = enumerateItems(rows.slice(1, 0, 1).reshape({rows.shape()[0]}), rows);
    const Expr box =
        rows.reshape({elementCount(rows.shape())}).gather(row * static_cast<double>(rows.shape()[1]) + place + 1, 0);
    const auto classes = static_cast<double>(scores.shape()[1]);
    const Expr image = row / classes;
    return concat({flattenAt(image, 1), flattenAt(row - image * classes, 1), flattenAt(box.cast(DType::I64), 1)}, 1);
}

} // namespace

OperatorTable selectionOperators()
{
    return {
        {"Compress", {9, compress}}, {"NonMaxSuppression", {10, nonMaxSuppression}},
        {"NonZero", {9, nonZero}},   {"TopK", {1, topK}},
        {"Unique", {11, unique}},
    };
}

} // namespace xmclrt::import::onnx
