// Operators that read or write at the positions that another tensor gives.
#include "import/onnx/operators.hpp"
#include "import/onnx/positions.hpp"
#include "import/operands.hpp"

#include <algorithm>

namespace xmclrt::import::onnx {
namespace {

using Kind = ir::Reduce::Kind;

Shape axesBetween(const Expr& x, int first, int end)
{
    return {x.shape().begin() + first, x.shape().begin() + end};
}

Shape joined(Shape first, const Shape& second)
{
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Expr countedFromStart(const Expr& index, int64_t length)
{
    return select(index < 0, index + static_cast<double>(length), index);
}

/// The axes of the data, from `first` on, that the tuples along the last axis of `indices` address.
Shape addressedAxes(const Expr& data, const Expr& indices, int first)
{
    requireRankAtLeast(indices, 1);
    const int64_t tupleLength = indices.shape().back();
    if (tupleLength > data.rank() - first)
        fail(ErrorCode::BadModel, "indices of shape {} address more axes than data of shape {} has",
             toString(indices.shape()), toString(data.shape()));
    return axesBetween(data, first, first + static_cast<int>(tupleLength));
}

/// A vector of each tuple's place in a row-major array of this shape. A tuple outside it gives a place past its end.
Expr flatPositions(const Expr& indices, const Shape& shape)
{
    const Expr tuples = flattenAt(indices, indices.rank() - 1);
    const int64_t count = tuples.shape()[0];
    const Strides strides = denseStrides(shape);
    const Expr pastEnd = filledWith(indices.builder(), {}, static_cast<double>(elementCount(shape)));
    Expr positions = filledWith(indices.builder(), {shape.empty() ? count : 1}, 0);
    for (int axis = 0; axis < static_cast<int>(shape.size()); ++axis)
    {
        const Expr given = tuples.slice(1, axis, 1).reshape({count});
        requirePositions(given, -shape[axis], shape[axis] - 1);
        const Expr index = countedFromStart(given.cast(DType::I64), shape[axis]);
        const Expr inside = clamp(index, 0, static_cast<double>(shape[axis] - 1));
        positions = positions +
                    select(inside.apply(ir::Op::Equal, index), inside * static_cast<double>(strides[axis]), pastEnd);
    }
    return positions;
}

Outputs gatherElements(Node& node)
{
    const Expr data = node.input(0);
    return data.gatherElements(node.input(1), resolveAxis(node.integer("axis", 0), data.rank()));
}

Outputs gatherSlices(Node& node)
{
    const Expr data = node.input(0);
    const Expr indices = node.input(1);
    const int64_t givenBatchAxes = node.integer("batch_dims", 0);
    if (givenBatchAxes < 0 || givenBatchAxes >= std::min(data.rank(), indices.rank()))
        fail(ErrorCode::BadModel, "'batch_dims' is {}, which leaves the data or the indices no axis", givenBatchAxes);
    const int batchAxes = static_cast<int>(givenBatchAxes);
    const Shape batch = axesBetween(data, 0, batchAxes);
    if (axesBetween(indices, 0, batchAxes) != batch)
        fail(ErrorCode::BadModel, "indices of shape {} do not start with the batch's shape {}",
             toString(indices.shape()), toString(batch));

    const Shape addressed = addressedAxes(data, indices, batchAxes);
    const int firstSliceAxis = batchAxes + static_cast<int>(addressed.size());
    const auto slicesPerItem = static_cast<double>(elementCount(addressed));
    const int64_t items = elementCount(batch);
    const Expr positions = flatPositions(indices, addressed)
                               .reshape({items, elementCount(axesBetween(indices, batchAxes, indices.rank() - 1))})
                               .apply(ir::Op::Min, slicesPerItem - 1);
    return flattenAt(data, firstSliceAxis)
        .gather(positions + positionsUpTo(node.builder(), items, 1) * slicesPerItem, 0)
        .reshape(joined(axesBetween(indices, 0, indices.rank() - 1), axesBetween(data, firstSliceAxis, data.rank())));
}

std::optional<Kind> readReduction(Node& node)
{
    if (node.opset() < 16)
        return std::nullopt;
    return node.choice<std::optional<Kind>>("reduction", {{"none", std::nullopt},
                                                          {"add", Kind::Sum},
                                                          {"mul", Kind::Product},
                                                          {"max", Kind::Max},
                                                          {"min", Kind::Min},
                                                          {"mean", Kind::Mean}});
}

/// The mean of each element and its updates. Integers are rounded down.
Expr scatterMean(const Expr& data, const Expr& indices, const Expr& updates, int axis)
{
    if (data.dtype() == DType::Bool || updates.dtype() != data.dtype())
        fail(ErrorCode::BadModel, "there is no mean of {} and {}", toString(data.dtype()), toString(updates.dtype()));
    const DType widerType = isFloat(data.dtype()) ? DType::F32 : DType::I64;
    const DType dtype = byteSize(data.dtype()) < byteSize(widerType) ? widerType : data.dtype();
    const auto ones = [&](const Expr& like) { return filledWith(data.builder(), like.shape(), 1, dtype); };
    const Expr sum = data.cast(dtype).scatter(indices, updates.cast(dtype), {axis, Kind::Sum});
    const Expr count = ones(data).scatter(indices, ones(updates), {axis, Kind::Sum});
    const Expr quotient = sum / count;
    return (isFloat(dtype) ? quotient : quotient - (sum < quotient * count).cast(dtype)).cast(data.dtype());
}

Expr scatterWith(const Expr& data, const Expr& indices, const Expr& updates, ir::Scatter how)
{
    if (how.combine == Kind::Mean)
        return scatterMean(data, indices, updates, how.axis);
    if (how.combine == Kind::Sum && data.dtype() == DType::Bool)
        how.combine = Kind::Max;
    return data.scatter(indices, updates, how);
}

Outputs scatterElements(Node& node)
{
    const Expr data = node.input(0);
    const int axis = resolveAxis(node.integer("axis", 0), data.rank());
    return scatterWith(data, node.input(1), node.input(2), {axis, readReduction(node)});
}

/// Scatters only the numbers of the rows, so that the rows themselves can move in parallel.
Expr replaceRows(const Expr& rows, const Expr& positions, const Expr& newRows)
{
    const int64_t count = rows.shape()[0];
    const Expr newNumbers = positionsUpTo(rows.builder(), newRows.shape()[0]) + static_cast<double>(count);
    return concat({rows, newRows}, 0)
        .gather(positionsUpTo(rows.builder(), count).scatter(positions, newNumbers, {}), 0);
}

Outputs scatterSlices(Node& node)
{
    const Expr data = node.input(0);
    const Expr indices = node.input(1);
    const Expr updates = node.input(2);
    const Shape addressed = addressedAxes(data, indices, 0);
    const int firstSliceAxis = static_cast<int>(addressed.size());
    const Shape expected =
        joined(axesBetween(indices, 0, indices.rank() - 1), axesBetween(data, firstSliceAxis, data.rank()));
    if (updates.shape() != expected)
        fail(ErrorCode::BadModel, "the updates must have shape {}, not {}", toString(expected),
             toString(updates.shape()));

    const Expr rows = flattenAt(data, firstSliceAxis);
    const Expr newRows = flattenAt(updates, indices.rank() - 1);
    const Expr positions = flatPositions(indices, addressed);
    const std::optional<Kind> reduction = readReduction(node);
    if (!reduction && rows.shape()[1] > 1)
        return replaceRows(rows, positions, newRows).reshape(data.shape());
    return scatterWith(rows, flattenAt(positions, 1).broadcast(newRows.shape()), newRows, {0, reduction})
        .reshape(data.shape());
}

Outputs oneHot(Node& node)
{
    const Expr given = node.input(0).cast(DType::I64);
    const double givenDepth = node.scalarInput(1);
    if (!(givenDepth >= 1 && givenDepth <= INT32_MAX))
        fail(ErrorCode::BadModel, "'depth' must lie between 1 and {}, but is {}", INT32_MAX, givenDepth);
    const auto depth = static_cast<int64_t>(givenDepth);
    requireCount("values", elementCount(node.input(2).shape()), 2);
    const Expr offAndOn = node.input(2).reshape({2});

    const int axis = resolveAxis(node.integer("axis", -1), given.rank() + 1);
    Shape shape = given.shape();
    shape.insert(shape.begin() + axis, 1);
    const Expr indices = (node.opset() < 11 ? given : countedFromStart(given, depth)).reshape(shape);
    const Expr isHot = indices.apply(ir::Op::Equal, positionsUpTo(node.builder(), depth, given.rank() - axis));
    return select(isHot, offAndOn.slice(0, 1, 1), offAndOn.slice(0, 0, 1));
}

Outputs reverseSequence(Node& node)
{
    const Expr x = node.input(0);
    requireRankAtLeast(x, 2);
    const int64_t batchAxis = node.integer("batch_axis", 1);
    const int64_t timeAxis = node.integer("time_axis", 0);
    if (std::min(batchAxis, timeAxis) != 0 || std::max(batchAxis, timeAxis) != 1)
        fail(ErrorCode::BadModel, "of 'batch_axis' and 'time_axis', one must be 0 and the other 1");

    const Expr given = node.input(1);
    requireCount("sequence_lens", elementCount(given.shape()), x.shape()[batchAxis]);
    requirePositions(given, 0, x.shape()[timeAxis]);
    Shape alongBatch(x.rank(), 1);
    alongBatch[batchAxis] = x.shape()[batchAxis];
    const Expr length = given.cast(DType::I64).reshape(alongBatch);
    const int axis = static_cast<int>(timeAxis);
    const Expr time = positionsUpTo(node.builder(), x.shape()[axis], x.rank() - 1 - axis);
    return x.gatherElements(select(time < length, length - 1 - time, time).broadcast(x.shape()), axis);
}

} // namespace

OperatorTable indexTensorOperators()
{
    return {
        {"GatherElements", {11, gatherElements}},
        {"GatherND", {11, gatherSlices}},
        {"OneHot", {9, oneHot}},
        {"ReverseSequence", {10, reverseSequence}},
        {"Scatter", {9, scatterElements}},
        {"ScatterElements", {11, scatterElements}},
        {"ScatterND", {11, scatterSlices}},
    };
}

} // namespace xmclrt::import::onnx
