#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace xmclrt {

enum class DType
{
    F32,
    F16,
    F64,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    Bool
};

std::size_t byteSize(DType dtype);
bool isFloat(DType dtype);
/// NumPy's name for the type, such as "float32".
std::string toString(DType dtype);
/// Throws unless a type has this name.
DType elementTypeNamed(const std::string& name);

using Shape = std::vector<int64_t>;
/// The distance between neighbours along each axis, in elements.
using Strides = std::vector<int64_t>;

/// Throws if a size is negative or the product overflows.
int64_t elementCount(const Shape& shape);
/// The strides of a row-major array.
Strides denseStrides(const Shape& shape);
/// As in "1x3x?x?", where "?" stands for a negative size, or "scalar".
std::string toString(const Shape& shape);

struct TensorType
{
    DType dtype = DType::F32;
    Shape shape;

    int rank() const { return static_cast<int>(shape.size()); }
    int64_t elements() const { return elementCount(shape); }
    std::size_t bytes() const { return static_cast<std::size_t>(elements()) * byteSize(dtype); }

    bool operator==(const TensorType& other) const { return dtype == other.dtype && shape == other.shape; }
    bool operator!=(const TensorType& other) const { return !(*this == other); }
};

/// As in "float32 1x3x224x224".
std::string toString(const TensorType& type);
std::vector<std::size_t> bytesOfEach(const std::vector<TensorType>& types);

/// An immutable row-major array in host memory. Copies share the elements, which need not be aligned.
struct HostTensor
{
    TensorType type;
    std::shared_ptr<const std::byte> data;

    /// Takes over `bytes`, which must have the size of `type`.
    static HostTensor fromBytes(TensorType type, std::vector<std::byte> bytes);
    /// These convert each value to the element type.
    static HostTensor fromReals(TensorType type, const std::vector<double>& values);
    static HostTensor fromIntegers(TensorType type, const std::vector<int64_t>& values);

    std::vector<float> toFloats() const;
    std::vector<double> toReals() const;
    std::vector<int64_t> toIntegers() const;
};

} // namespace xmclrt
