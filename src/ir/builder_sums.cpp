// The primitives that combine many elements into one.
#include "ir/addressing.hpp"
#include "ir/builder.hpp"
#include "ir/fail.hpp"

#include <algorithm>

namespace xmclrt::ir {
namespace {

void requireFloat(const TensorType& type, const char* operation)
{
    if (!isFloat(type.dtype))
        fail(ErrorCode::Unsupported, "{} is not supported for {}", operation, toString(type.dtype));
}

void requireSameType(const TensorType& first, const TensorType& second)
{
    if (first.dtype != second.dtype)
        fail(ErrorCode::BadModel, "the operands are {} and {}, but must have one type", toString(first),
             toString(second));
}

int64_t windowPositions(int64_t length, const WindowAxis& window, bool ceilMode)
{
    const std::initializer_list<int64_t> sizes{window.size, window.stride, window.dilation};
    const std::initializer_list<int64_t> pads{window.padBefore, window.padAfter};
    if (std::min(sizes) < 1 || std::min(pads) < 0)
        fail(ErrorCode::BadModel,
             "a window's size, stride and dilation must be positive, and its padding not negative");
    if (std::max(std::max(sizes), std::max(pads)) > INT32_MAX ||
        length + window.padBefore + window.padAfter > INT32_MAX)
        fail(ErrorCode::Unsupported, "a window's sizes are over the limit of {}", INT32_MAX);

    const int64_t room = length + window.padBefore + window.padAfter - window.span();
    if (length == 0 || room + (ceilMode ? window.stride - 1 : 0) < 0)
        fail(ErrorCode::BadModel, "a window of {} does not fit an axis of {}", window.span(), length);
    const int64_t last = ceilMode ? divideUp(room, window.stride) : room / window.stride;
    return ceilMode && last * window.stride >= length + window.padBefore ? last : last + 1;
}

Shape shapeAfterWindow(Shape shape, const Window& window, bool ceilMode)
{
    if (window.empty() || window.size() > maxWindowAxes)
        fail(ErrorCode::Unsupported, "a window has 1 to {} axes, not {}", maxWindowAxes, window.size());
    if (shape.size() != window.size() + 2)
        fail(ErrorCode::BadModel, "a {}-D window does not fit a tensor of shape {}", window.size(), toString(shape));
    for (std::size_t axis = 0; axis < window.size(); ++axis)
        shape[axis + 2] = windowPositions(shape[axis + 2], window[axis], ceilMode);
    return shape;
}

} // namespace

Value Builder::reduce(Value value, Reduce reduce)
{
    std::sort(reduce.axes.begin(), reduce.axes.end());
    reduce.axes.erase(std::unique(reduce.axes.begin(), reduce.axes.end()), reduce.axes.end());
    TensorType type = typeOf(value);
    for (const int axis : reduce.axes)
    {
        checkAxis(value, axis);
        type.shape[axis] = 1;
    }
    if (reduce.kind == Reduce::Kind::Mean && !isFloat(type.dtype) && typeOf(value).elements() == 0)
        reduce.kind = Reduce::Kind::Sum;
    return type == typeOf(value) ? value : add(std::move(reduce), {value}, std::move(type));
}

Value Builder::scan(Value value, const Scan& scan)
{
    checkAxis(value, scan.axis);
    return shapeOf(value)[scan.axis] == 1 ? value : add(scan, {value}, typeOf(value));
}

Value Builder::convolution(Value input, Value weights, Convolution convolution)
{
    requireFloat(typeOf(input), "convolution");
    requireSameType(typeOf(input), typeOf(weights));
    Shape shape = shapeAfterWindow(shapeOf(input), convolution.window, false);

    const Shape& filters = shapeOf(weights);
    const int64_t groups = convolution.groups;
    bool fits = filters.size() == shape.size() && groups >= 1 && shape[1] > 0 && shape[1] % groups == 0 &&
                filters[1] == shape[1] / groups && filters[0] % groups == 0;
    for (std::size_t axis = 0; fits && axis < convolution.window.size(); ++axis)
        fits = filters[axis + 2] == convolution.window[axis].size;
    if (!fits)
        fail(ErrorCode::BadModel, "weights of shape {} in {} groups do not fit the window or an input of shape {}",
             toString(filters), groups, toString(shapeOf(input)));
    shape[1] = filters[0];
    return add(std::move(convolution), {input, weights}, {typeOf(input).dtype, std::move(shape)});
}

Value Builder::matmul(Value left, Value right)
{
    requireSameType(typeOf(left), typeOf(right));
    const Shape& a = shapeOf(left);
    const Shape& b = shapeOf(right);
    if (a.empty() || b.empty() || a.back() != b[b.size() == 1 ? 0 : b.size() - 2])
        fail(ErrorCode::BadModel, "matrices of shapes {} and {} cannot be multiplied", toString(a), toString(b));
    if (a.size() == 1 || b.size() == 1)
    {
        const Value product =
            b.size() == 1 ? matmul(left, reshape(right, {b[0], 1})) : matmul(reshape(left, {1, a[0]}), right);
        Shape shape = shapeOf(product);
        shape.erase(shape.end() - (b.size() == 1 ? 1 : 2));
        return reshape(product, shape);
    }

    Shape shape = broadcastShapes({a.begin(), a.end() - 2}, {b.begin(), b.end() - 2});
    shape.insert(shape.end(), {a[a.size() - 2], b.back()});
    const DType dtype = typeOf(left).dtype;
    return a.back() == 0 ? broadcast(scalar(0, dtype), shape) : add(MatMul{}, {left, right}, {dtype, shape});
}

Value Builder::pool(Value value, Pool pool)
{
    if (pool.kind != Pool::Kind::Max)
        requireFloat(typeOf(value), "average pooling");
    Shape shape = shapeAfterWindow(shapeOf(value), pool.window, pool.ceilMode);
    return add(std::move(pool), {value}, {typeOf(value).dtype, std::move(shape)});
}

Value Builder::resample(Value value, const Resample& resample)
{
    for (std::size_t first = 0; first < resample.axes.size(); first += maxWindowAxes)
    {
        const auto begin = resample.axes.begin() + static_cast<std::ptrdiff_t>(first);
        Resample part{{begin, begin + std::min<std::ptrdiff_t>(maxWindowAxes, resample.axes.end() - begin)},
                      resample.fill};
        TensorType type = typeOf(value);
        for (const Resample::Axis& taps : part.axes)
        {
            checkAxis(value, taps.axis);
            if (!taps.weights.empty())
                requireFloat(type, "interpolation");
            const int64_t length = shapeOf(value)[taps.axis];
            if (std::any_of(taps.positions.begin(), taps.positions.end(),
                            [&](int32_t at) { return at < -1 || at >= length; }))
                fail(ErrorCode::BadModel, "resizing reads outside an axis of {}", length);
            type.shape[taps.axis] = static_cast<int64_t>(taps.positions.size()) / taps.tapsPerOutput;
        }
        value = add(std::move(part), {value}, std::move(type));
    }
    return value;
}

Value Builder::softmax(Value value, int axis)
{
    checkAxis(value, axis);
    requireFloat(typeOf(value), "softmax");
    return add(Softmax{axis}, {value}, typeOf(value));
}

Value Builder::recurrence(Value weights, Value first, const std::vector<Value>& operands,
                          const std::function<std::vector<Value>(const std::vector<Value>&)>& cell)
{
    requireFloat(typeOf(first), "a recurrent layer");
    requireSameType(typeOf(first), typeOf(weights));
    TensorType type = typeOf(first);
    const int stepAxis = type.rank() - 3;
    type.shape[stepAxis] += shapeOf(operands.at(0))[stepAxis];

    const auto firstOfCell = static_cast<Value>(nodes_.size());
    std::vector<DType> types(shapeOf(weights)[1] + type.shape[stepAxis + 1], type.dtype);
    std::vector<Value> inputs{weights, first};
    for (const Value operand : operands)
        types.push_back(typeOf(inputs.emplace_back(operand)).dtype);
    std::vector<Value> scalars;
    for (const DType dtype : types)
        scalars.push_back(input({static_cast<int>(scalars.size()), {}}, {dtype, {}}));
    Recurrence recurrence{std::make_shared<const Graph>(splitOff(firstOfCell, cell(scalars)))};
    return add(std::move(recurrence), std::move(inputs), std::move(type));
}

} // namespace xmclrt::ir
