#include "precomp.hpp"

#include "errors.hpp"
#include "tensor_types.hpp"

#include <algorithm>
#include <limits>

namespace cv::xmcl {
namespace {

using xmclrt::DType;

constexpr size_t kFewestDims = CV_VERSION_MAJOR >= 5 ? 0 : 2;

std::optional<int> exactDepth(DType dtype)
{
    switch (dtype)
    {
    case DType::F32: return CV_32F;
    case DType::F16: return CV_16F;
    case DType::F64: return CV_64F;
    case DType::I8: return CV_8S;
    case DType::U8: return CV_8U;
    case DType::I16: return CV_16S;
    case DType::U16: return CV_16U;
    case DType::I32: return CV_32S;
#if CV_VERSION_MAJOR >= 5
    case DType::U32: return CV_32U;
    case DType::I64: return CV_64S;
    case DType::U64: return CV_64U;
    case DType::Bool: return CV_Bool;
#endif
    default: return std::nullopt;
    }
}

int checkedInt(int64_t value, const char* what)
{
    if (value < std::numeric_limits<int>::min() || value > std::numeric_limits<int>::max())
        XMCL_BAD_ARG("An output has the %s %lld, but this OpenCV's arrays are limited to 32 bits", what,
                     static_cast<long long>(value));
    return static_cast<int>(value);
}

} // namespace

int depthFor(DType dtype)
{
    return exactDepth(dtype).value_or(dtype == DType::Bool ? CV_8U : CV_32S);
}

DType elementTypeOf(int depth)
{
    for (int code = 0; code <= static_cast<int>(DType::Bool); ++code)
        if (exactDepth(static_cast<DType>(code)) == depth)
            return static_cast<DType>(code);
    XMCL_BAD_ARG("Arrays of %s are not supported", depthToString(depth));
}

TensorType toOpenCV(const xmclrt::TensorType& type)
{
    return {xmclrt::toString(type.dtype), {type.shape.begin(), type.shape.end()}};
}

xmclrt::TensorType toRuntime(const TensorType& type)
{
    return {xmclrt::elementTypeNamed(type.elementType), {type.shape.begin(), type.shape.end()}};
}

bool needsConversion(DType dtype)
{
    return !exactDepth(dtype);
}

xmclrt::HostTensor convertToTensor(const Mat& array, const xmclrt::TensorType& type)
{
    Mat integers;
    array.convertTo(integers, CV_32S);
    const int* first = integers.ptr<int>();
    return xmclrt::HostTensor::fromIntegers(type, {first, first + type.elements()});
}

void convertToArray(const xmclrt::HostTensor& tensor, const Mat& array)
{
    Mat integers(sizesFor(tensor.type.shape), CV_32S);
    int* next = integers.ptr<int>();
    for (const int64_t value : tensor.toIntegers())
        *next++ = checkedInt(value, "value");
    integers.convertTo(array, array.type());
}

std::vector<int> sizesFor(const xmclrt::Shape& shape)
{
    std::vector<int> sizes;
    for (const int64_t size : shape)
        sizes.push_back(checkedInt(size, "size"));
    sizes.resize(std::max(sizes.size(), kFewestDims), 1);
    return sizes;
}

TensorLayout layoutOf(const Array& array, std::optional<int> rank)
{
    TensorLayout layout;
    const auto insertAxis = [&](size_t axis, int64_t size, size_t stride) {
        layout.shape.insert(layout.shape.begin() + axis, size);
        layout.strides.insert(layout.strides.begin() + axis, static_cast<int64_t>(stride));
    };
    for (int axis = 0; axis < array.dims(); ++axis)
        insertAxis(axis, array.size(axis), array.step(axis) / CV_ELEM_SIZE1(array.type()));
    if (const int channels = CV_MAT_CN(array.type()); channels > 1)
        insertAxis(layout.shape.size(), channels, 1);

    const size_t wanted = rank ? static_cast<size_t>(*rank) : layout.shape.size();
    while (layout.shape.size() < wanted)
        insertAxis(0, 1, 0);
    for (size_t axis = layout.shape.size(); axis-- > 0 && layout.shape.size() > wanted;)
    {
        if (layout.shape[axis] == 1)
        {
            layout.shape.erase(layout.shape.begin() + axis);
            layout.strides.erase(layout.strides.begin() + axis);
        }
    }
    return layout;
}

} // namespace cv::xmcl
