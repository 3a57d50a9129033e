// The primitives that move elements and do no arithmetic.
#include "ir/addressing.hpp"
#include "ir/builder.hpp"
#include "ir/fail.hpp"

#include <algorithm>
#include <numeric>

namespace xmclrt::ir {

void Builder::checkAxis(Value value, int axis) const
{
    if (axis < 0 || axis >= typeOf(value).rank())
        fail(ErrorCode::BadModel, "a tensor of shape {} has no axis {}", toString(shapeOf(value)), axis);
}

Value Builder::view(Value value, View view, Shape shape)
{
    if (const auto* inner = node(value).as<View>())
    {
        view = compose(*inner, view);
        value = node(value).inputs[0];
    }
    bool showsAll = shape == shapeOf(value);
    for (int axis = 0; showsAll && axis < typeOf(value).rank(); ++axis)
        showsAll = shape[axis] == 1 || (view.axes[axis].source == axis && view.axes[axis].step == 1);
    return showsAll ? value : add(std::move(view), {value}, {typeOf(value).dtype, std::move(shape)});
}

Value Builder::reshape(Value value, Shape shape)
{
    if (elementCount(shape) != typeOf(value).elements())
        fail(ErrorCode::BadModel, "a tensor of shape {} cannot be reshaped to {}", toString(shapeOf(value)),
             toString(shape));
    if (node(value).is<Reshape>())
        value = node(value).inputs[0];
    return shape == shapeOf(value) ? value : add(Reshape{}, {value}, {typeOf(value).dtype, std::move(shape)});
}

Value Builder::transpose(Value value, const std::vector<int>& permutation)
{
    std::vector<int> axes(typeOf(value).rank());
    std::iota(axes.begin(), axes.end(), 0);
    if (!std::is_permutation(permutation.begin(), permutation.end(), axes.begin(), axes.end()))
        fail(ErrorCode::BadModel, "the permutation must name each axis of a {} tensor once", toString(shapeOf(value)));

    View transposed = identityView(typeOf(value).rank());
    Shape shape;
    for (const int axis : axes)
    {
        transposed.axes[axis].source = permutation[axis];
        shape.push_back(shapeOf(value)[permutation[axis]]);
    }
    return view(value, std::move(transposed), std::move(shape));
}

Value Builder::transposeWeights(Value matrix)
{
    const TensorType& type = typeOf(matrix);
    if (!node(matrix).is<Constant>() || type.rank() != 2 || type.elements() == 0)
        return transpose(matrix, {1, 0});
    nodes_.push_back({View{{{1, 1}, {0, 1}}, {0, 0}}, {matrix}, {type.dtype, {type.shape[1], type.shape[0]}}, name_});
    return static_cast<Value>(nodes_.size()) - 1;
}

Value Builder::slice(Value value, int axis, int64_t first, int64_t count, int64_t step)
{
    checkAxis(value, axis);
    Shape shape = shapeOf(value);
    const int64_t length = shape[axis];
    const auto isInside = [&](int64_t index) { return index >= 0 && index < length; };
    if (count <= 1)
        step = 1;
    const bool mayFit = count <= length && step != 0 && step >= -length && step <= length && isInside(first);
    if (count < 0 || (count > 0 && !(mayFit && isInside(first + (count - 1) * step))))
        fail(ErrorCode::BadModel, "{} elements from {} in steps of {} do not fit an axis of {}", count, first, step,
             length);

    View sliced = identityView(typeOf(value).rank());
    sliced.axes[axis].step = step;
    sliced.origin[axis] = count == 0 ? 0 : first;
    shape[axis] = count;
    return view(value, std::move(sliced), std::move(shape));
}

Value Builder::broadcast(Value value, const Shape& shape)
{
    if (broadcastShapes(shapeOf(value), shape) != shape)
        fail(ErrorCode::BadModel, "a tensor of shape {} cannot be broadcast to {}", toString(shapeOf(value)),
             toString(shape));
    return view(value, broadcastView(shapeOf(value), shape), shape);
}

Value Builder::pad(Value value, Pad pad)
{
    const std::size_t rank = shapeOf(value).size();
    if (pad.before.size() != rank || pad.after.size() != rank)
        fail(ErrorCode::BadModel, "padding a {} tensor takes {} pairs of amounts", toString(shapeOf(value)), rank);

    std::vector<int> paddedAxes;
    for (int axis = 0; axis < static_cast<int>(rank); ++axis)
    {
        const auto [least, most] = std::minmax(pad.before[axis], pad.after[axis]);
        if (least < INT32_MIN || most > INT32_MAX)
            fail(ErrorCode::BadModel, "the padding of axis {} is too large", axis);
        const int64_t cutBefore = std::max<int64_t>(-pad.before[axis], 0);
        const int64_t cutAfter = std::max<int64_t>(-pad.after[axis], 0);
        value = slice(value, axis, cutBefore, shapeOf(value)[axis] - cutBefore - cutAfter);
        pad.before[axis] += cutBefore;
        pad.after[axis] += cutAfter;
        if (pad.before[axis] + pad.after[axis] > 0)
            paddedAxes.push_back(axis);
    }

    if (typeOf(value).elements() == 0 && pad.mode != Pad::Mode::Constant && !paddedAxes.empty())
        fail(ErrorCode::BadModel, "an empty tensor can only be padded with a constant");
    for (std::size_t first = 0; first < paddedAxes.size(); first += maxWindowAxes)
    {
        Pad part{std::vector<int64_t>(rank), std::vector<int64_t>(rank), pad.mode, pad.fill};
        TensorType type = typeOf(value);
        for (std::size_t i = first; i < std::min(first + maxWindowAxes, paddedAxes.size()); ++i)
        {
            const int axis = paddedAxes[i];
            part.before[axis] = pad.before[axis];
            part.after[axis] = pad.after[axis];
            type.shape[axis] += pad.before[axis] + pad.after[axis];
        }
        value = typeOf(value).elements() == 0 ? broadcast(scalar(pad.fill, type.dtype), type.shape)
                                              : add(std::move(part), {value}, type);
    }
    return value;
}

Value Builder::concat(const std::vector<Value>& values, int axis)
{
    if (values.empty())
        fail(ErrorCode::BadModel, "there is nothing to concatenate");
    checkAxis(values[0], axis);
    TensorType type = typeOf(values[0]);
    int64_t length = 0;
    std::vector<Value> parts;
    for (const Value value : values)
    {
        checkAxis(value, axis);
        type.shape[axis] = shapeOf(value)[axis];
        if (typeOf(value) != type)
            fail(ErrorCode::BadModel, "{} and {} cannot be concatenated along axis {}", toString(typeOf(values[0])),
                 toString(typeOf(value)), axis);
        length += type.shape[axis];
        if (type.shape[axis] > 0)
            parts.push_back(value);
    }
    type.shape[axis] = length;
    return parts.size() == 1 ? parts[0] : add(Concat{axis}, std::move(parts), std::move(type));
}

} // namespace xmclrt::ir
