#include "import/indexing.hpp"

#include "import/positions.hpp"
#include "import/rearrangements.hpp"
#include "ir/fail.hpp"

#include <algorithm>

namespace xmclrt::import {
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

/// Scatters only the numbers of the rows, so that the rows themselves can move in parallel.
Expr replaceRows(const Expr& rows, const Expr& positions, const Expr& newRows)
{
    const int64_t count = rows.shape()[0];
    const Expr newNumbers = positionsUpTo(rows.builder(), newRows.shape()[0]) + static_cast<double>(count);
    return concat({rows, newRows}, 0)
        .gather(positionsUpTo(rows.builder(), count).scatter(positions, newNumbers, {}), 0);
}

} // namespace

Expr countedFromStart(const Expr& index, int64_t length)
{
    return select(index < 0, index + static_cast<double>(length), index);
}

Expr gatherSlices(const Expr& data, const Expr& indices, int64_t givenBatchAxes)
{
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
        .gather(positions + positionsUpTo(data.builder(), items, 1) * slicesPerItem, 0)
        .reshape(joined(axesBetween(indices, 0, indices.rank() - 1), axesBetween(data, firstSliceAxis, data.rank())));
}

Expr gatherInEachItem(const Expr& data, const Expr& indices, int axis, int batchAxes)
{
    if (batchAxes > std::min(axis, indices.rank()) ||
        axesBetween(indices, 0, batchAxes) != axesBetween(data, 0, batchAxes))
        fail(ErrorCode::BadModel, "indices of shape {} and data of shape {} do not share {} axes before axis {}",
             toString(indices.shape()), toString(data.shape()), batchAxes, axis);
    const Shape picks = axesBetween(indices, batchAxes, indices.rank());
    const Shape slice = axesBetween(data, axis + 1, data.rank());
    const int64_t items = elementCount(axesBetween(data, 0, batchAxes));
    const int64_t lines = elementCount(axesBetween(data, batchAxes, axis));
    const Expr positions = indices.reshape({items, 1, elementCount(picks), 1})
                               .broadcast({items, lines, elementCount(picks), elementCount(slice)});
    return data.reshape({items, lines, data.shape()[axis], elementCount(slice)})
        .gatherElements(positions, 2)
        .reshape(joined(joined(axesBetween(data, 0, axis), picks), slice));
}

Expr scatterElements(const Expr& data, const Expr& indices, const Expr& updates, ir::Scatter how)
{
    if (how.combine == Kind::Mean)
        return scatterMean(data, indices, updates, how.axis);
    if (how.combine == Kind::Sum && data.dtype() == DType::Bool)
        how.combine = Kind::Max;
    return data.scatter(indices, updates, how);
}

Expr scatterSlices(const Expr& data, const Expr& indices, const Expr& updates, std::optional<Kind> reduction)
{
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
    if (!reduction && rows.shape()[1] > 1)
        return replaceRows(rows, positions, newRows).reshape(data.shape());
    return scatterElements(rows, flattenAt(positions, 1).broadcast(newRows.shape()), newRows, {0, reduction})
        .reshape(data.shape());
}

Expr isHot(const Expr& indices, int64_t depth, int64_t givenAxis)
{
    const int axis = resolveAxis(givenAxis, indices.rank() + 1);
    const Expr positions = positionsUpTo(indices.builder(), depth, indices.rank() - axis);
    return withNewAxis(indices.cast(DType::I64), axis).apply(ir::Op::Equal, positions);
}

} // namespace xmclrt::import
