#include "ir/folding.hpp"

#include "ir/addressing.hpp"

#include <algorithm>
#include <array>

namespace xmclrt::ir {
namespace {

/// Enough for arithmetic on shapes, on one number for each channel, and on a detector's anchors.
constexpr int64_t smallElements = 1 << 16;
constexpr int64_t largestWeights = 1 << 27;

HostTensor copyView(const HostTensor& source, const View& view, const TensorType& type)
{
    const Addressing addressing = addressView({0, denseStrides(source.type.shape)}, view);
    // The last axes are copied in one piece as far as their elements are neighbours.
    Shape outer = type.shape;
    int64_t run = 1;
    for (; !outer.empty() && (outer.back() == 1 || addressing.strides[outer.size() - 1] == run); outer.pop_back())
        run *= outer.back();

    const std::size_t size = byteSize(type.dtype);
    std::vector<std::byte> bytes(type.bytes());
    std::byte* next = bytes.data();
    forEachOffset(outer, addressing,
                  [&](int64_t offset) { next = std::copy_n(source.data.get() + offset * size, run * size, next); });
    return HostTensor::fromBytes(type, std::move(bytes));
}

int64_t elementsBefore(const Shape& shape, int axis)
{
    return elementCount({shape.begin(), shape.begin() + axis});
}

HostTensor concatenate(const std::vector<HostTensor>& parts, int axis, const TensorType& type)
{
    const int64_t blocks = elementsBefore(type.shape, axis);
    std::vector<std::byte> bytes(type.bytes());
    std::byte* next = bytes.data();
    for (int64_t block = 0; block < blocks; ++block)
        for (const HostTensor& part : parts)
        {
            const std::size_t size = part.type.bytes() / blocks;
            next = std::copy_n(part.data.get() + block * size, size, next);
        }
    return HostTensor::fromBytes(type, std::move(bytes));
}

HostTensor gather(const HostTensor& data, const HostTensor& indices, int axis, const TensorType& type)
{
    const int64_t blocks = elementsBefore(data.type.shape, axis);
    const int64_t length = data.type.shape[axis];
    const std::size_t size = data.type.bytes() / blocks / length;
    const std::vector<int64_t> positions = indices.toIntegers();
    std::vector<std::byte> bytes(type.bytes());
    std::byte* next = bytes.data();
    for (int64_t block = 0; block < blocks; ++block)
        for (const int64_t position : positions)
        {
            const int64_t index = std::clamp<int64_t>(position < 0 ? position + length : position, 0, length - 1);
            next = std::copy_n(data.data.get() + (block * length + index) * size, size, next);
        }
    return HostTensor::fromBytes(type, std::move(bytes));
}

template <typename T>
std::vector<T> applyToEach(T (*function)(T, T, T), const std::vector<HostTensor>& operands, const Shape& shape,
                           std::vector<T> (HostTensor::*read)() const)
{
    std::array<std::vector<T>, 3> values;
    values.fill(std::vector<T>(elementCount(shape)));
    for (std::size_t i = 0; i < operands.size(); ++i)
        values[i] =
            (copyView(operands[i], broadcastView(operands[i].type.shape, shape), {operands[i].type.dtype, shape}).*
             read)();
    for (std::size_t i = 0; i < values[0].size(); ++i)
        values[0][i] = function(values[0][i], values[1][i], values[2][i]);
    return values[0];
}

std::optional<HostTensor> foldElementwise(Op op, const std::vector<HostTensor>& operands, const TensorType& type)
{
    const DType operandType = operands.back().type.dtype;
    if (op == Op::Bitcast)
        return HostTensor{type, operands[0].data};
    // Folding works in int64, which cannot hold every uint64.
    if (operandType == DType::U64)
        return std::nullopt;
    if (op == Op::Cast)
        return isFloat(operandType) ? HostTensor::fromReals(type, operands[0].toReals())
                                    : HostTensor::fromIntegers(type, operands[0].toIntegers());

    const OpInfo& info = infoOf(op);
    if (isFloat(operandType) && info.foldReals != nullptr)
        return HostTensor::fromReals(type, applyToEach(info.foldReals, operands, type.shape, &HostTensor::toReals));
    if (!isFloat(operandType) && info.foldIntegers != nullptr)
        return HostTensor::fromIntegers(type,
                                        applyToEach(info.foldIntegers, operands, type.shape, &HostTensor::toIntegers));
    return std::nullopt;
}

template <typename T>
std::vector<T> combineInto(const Shape& reduced, T (*function)(T, T, T), const std::vector<T>& values,
                           const Shape& shape)
{
    std::vector<T> totals(elementCount(reduced));
    std::vector<bool> isStarted(totals.size());
    auto next = values.begin();
    forEachOffset(shape, addressView({0, denseStrides(reduced)}, broadcastView(reduced, shape)), [&](int64_t offset) {
        totals[offset] = isStarted[offset] ? function(totals[offset], *next, 0) : *next;
        isStarted[offset] = true;
        ++next;
    });
    return totals;
}

/// Exporters take products, sums and extremes of sizes, and the norms and moments of weights.
std::optional<HostTensor> foldReduce(Reduce::Kind kind, const HostTensor& list, const TensorType& type)
{
    const int64_t elements = list.type.elements();
    const bool isMean = kind == Reduce::Kind::Mean;
    if (type.dtype == DType::U64 || elements == 0 || elements > largestWeights || (isMean && !isFloat(type.dtype)))
        return std::nullopt;
    const OpInfo& info = infoOf(combiningOp(kind));
    const Shape& shape = list.type.shape;
    if (!isFloat(type.dtype))
        return HostTensor::fromIntegers(type, combineInto(type.shape, info.foldIntegers, list.toIntegers(), shape));
    std::vector<double> totals = combineInto(type.shape, info.foldReals, list.toReals(), shape);
    if (isMean)
        for (double& total : totals)
            total /= static_cast<double>(elements) / static_cast<double>(totals.size());
    return HostTensor::fromReals(type, totals);
}

} // namespace

std::optional<HostTensor> fold(const Primitive& primitive, const std::vector<HostTensor>& operands,
                               const TensorType& type)
{
    if (std::holds_alternative<Reshape>(primitive))
        return HostTensor{type, operands[0].data};

    // Rearranging or dequantising weights is worth doing here; repeating them is not.
    int64_t operandElements = 0;
    for (const HostTensor& operand : operands)
        operandElements += operand.type.elements();
    if (type.elements() > std::clamp(operandElements, smallElements, largestWeights))
        return std::nullopt;
    if (const auto* elementwise = std::get_if<Elementwise>(&primitive))
        return foldElementwise(elementwise->op, operands, type);
    if (const auto* reduce = std::get_if<Reduce>(&primitive))
        return foldReduce(reduce->kind, operands[0], type);
    if (const auto* view = std::get_if<View>(&primitive))
        return copyView(operands[0], *view, type);
    if (const auto* concat = std::get_if<Concat>(&primitive))
        return concatenate(operands, concat->axis, type);
    if (const auto* gathering = std::get_if<Gather>(&primitive); gathering != nullptr && !gathering->picksElements)
        return gather(operands[0], operands[1], gathering->axis, type);
    return std::nullopt;
}

} // namespace xmclrt::ir
