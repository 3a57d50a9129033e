#include "xmclrt/tensor.hpp"

#include "ir/fail.hpp"
#include "ir/half.hpp"
#include "ir/tensor_of.hpp"

#include <cmath>
#include <cstring>
#include <limits>

namespace xmclrt {
namespace {

using ir::Half;

/// Calls `function` with a value of the C++ type that holds one element.
template <typename Function>
auto withElementType(DType dtype, Function function)
{
    switch (dtype)
    {
    case DType::F32: return function(float{});
    case DType::F16: return function(Half{});
    case DType::F64: return function(double{});
    case DType::I8: return function(int8_t{});
    case DType::U8: return function(uint8_t{});
    case DType::I16: return function(int16_t{});
    case DType::U16: return function(uint16_t{});
    case DType::I32: return function(int32_t{});
    case DType::U32: return function(uint32_t{});
    case DType::I64: return function(int64_t{});
    case DType::U64: return function(uint64_t{});
    case DType::Bool: break;
    }
    return function(bool{});
}

/// A cast that is defined for every value: a float outside an integer's range saturates, as it does on the device.
template <typename To, typename From>
To convert(From value)
{
    if constexpr (std::is_same_v<From, Half>)
        return convert<To>(static_cast<float>(value));
    else if constexpr (std::is_same_v<To, Half>)
        return Half(static_cast<float>(value));
    else if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To> && !std::is_same_v<To, bool>)
    {
        using Limits = std::numeric_limits<To>;
        if (std::isnan(value))
            return 0;
        if (value >= static_cast<From>(Limits::max()))
            return Limits::max();
        return value <= static_cast<From>(Limits::min()) ? Limits::min() : static_cast<To>(value);
    }
    else
        return static_cast<To>(value);
}

template <typename To>
std::vector<To> elementsAs(const HostTensor& tensor)
{
    std::vector<To> values(tensor.type.elements());
    withElementType(tensor.type.dtype, [&](auto tag) {
        // A file may hold any non-zero byte for true.
        std::conditional_t<std::is_same_v<decltype(tag), bool>, uint8_t, decltype(tag)> stored{};
        for (std::size_t i = 0; i < values.size(); ++i)
        {
            std::memcpy(static_cast<void*>(&stored), tensor.data.get() + i * sizeof stored, sizeof stored);
            values[i] = convert<To>(static_cast<decltype(tag)>(stored));
        }
    });
    return values;
}

template <typename From>
HostTensor convertAll(TensorType type, const std::vector<From>& values)
{
    std::vector<std::byte> bytes(values.size() * byteSize(type.dtype));
    withElementType(type.dtype, [&](auto element) {
        for (std::size_t i = 0; i < values.size(); ++i)
        {
            element = convert<decltype(element)>(values[i]);
            std::memcpy(&bytes[i * sizeof element], &element, sizeof element);
        }
    });
    return HostTensor::fromBytes(std::move(type), std::move(bytes));
}

} // namespace

std::size_t byteSize(DType dtype)
{
    return withElementType(dtype, [](auto element) { return sizeof element; });
}

bool isFloat(DType dtype)
{
    return dtype == DType::F32 || dtype == DType::F16 || dtype == DType::F64;
}

std::string toString(DType dtype)
{
    if (dtype == DType::Bool)
        return "bool";
    const bool isSigned = withElementType(dtype, [](auto element) { return std::is_signed_v<decltype(element)>; });
    const char* integerKind = isSigned ? "int" : "uint";
    return fmt::format("{}{}", isFloat(dtype) ? "float" : integerKind, byteSize(dtype) * 8);
}

DType elementTypeNamed(const std::string& name)
{
    for (int code = 0; code <= static_cast<int>(DType::Bool); ++code)
        if (toString(static_cast<DType>(code)) == name)
            return static_cast<DType>(code);
    fail(ErrorCode::Unsupported, "the element type '{}' is not supported", name);
}

int64_t elementCount(const Shape& shape)
{
    // Leaves room for the element size. Zeros are left out so that strides cannot overflow either.
    constexpr int64_t limit = std::numeric_limits<int64_t>::max() / 16;
    int64_t count = 1;
    bool isEmpty = false;
    for (const int64_t size : shape)
    {
        if (size < 0)
            fail(ErrorCode::BadModel, "a tensor cannot have the size {}", size);
        if (size > limit / count)
            fail(ErrorCode::BadModel, "a tensor of shape {} is too large", toString(shape));
        isEmpty |= size == 0;
        count *= std::max<int64_t>(size, 1);
    }
    return isEmpty ? 0 : count;
}

Strides denseStrides(const Shape& shape)
{
    Strides strides(shape.size(), 1);
    for (std::size_t axis = shape.size(); axis > 1; --axis)
        strides[axis - 2] = strides[axis - 1] * shape[axis - 1];
    return strides;
}

std::string toString(const Shape& shape)
{
    std::string text;
    for (const int64_t size : shape)
        text += (text.empty() ? "" : "x") + (size < 0 ? "?" : std::to_string(size));
    return shape.empty() ? "scalar" : text;
}

std::vector<std::size_t> bytesOfEach(const std::vector<TensorType>& types)
{
    std::vector<std::size_t> bytes(types.size());
    std::transform(types.begin(), types.end(), bytes.begin(), [](const TensorType& type) { return type.bytes(); });
    return bytes;
}

std::string toString(const TensorType& type)
{
    return toString(type.dtype) + " " + toString(type.shape);
}

HostTensor HostTensor::fromBytes(TensorType type, std::vector<std::byte> bytes)
{
    if (bytes.size() != type.bytes())
        fail(ErrorCode::InvalidArgument, "a {} tensor has {} bytes, not {}", toString(type), type.bytes(),
             bytes.size());
    return ir::tensorOf(std::move(type), std::move(bytes));
}

HostTensor HostTensor::fromReals(TensorType type, const std::vector<double>& values)
{
    return convertAll(std::move(type), values);
}

HostTensor HostTensor::fromIntegers(TensorType type, const std::vector<int64_t>& values)
{
    return convertAll(std::move(type), values);
}

std::vector<float> HostTensor::toFloats() const
{
    return elementsAs<float>(*this);
}

std::vector<double> HostTensor::toReals() const
{
    return elementsAs<double>(*this);
}

std::vector<int64_t> HostTensor::toIntegers() const
{
    return elementsAs<int64_t>(*this);
}

} // namespace xmclrt
