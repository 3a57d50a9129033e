#include "import/onnx/tensor_reader.hpp"

#include "import/onnx/element_types.hpp"
#include "ir/fail.hpp"

#include <cstring>

namespace xmclrt::import::onnx {
namespace {

struct TensorProto
{
    std::string name;
    Shape dims;
    int64_t dataType = 0;
    bool isExternal = false;
    ExternalEntries externalEntries;
    protozero::data_view rawData;
    std::vector<float> floatData;
    std::vector<double> doubleData;
    /// int32_data, int64_data or uint64_data. The first also holds the smaller types, and the bits of a float16.
    std::vector<int64_t> integerData;
};

TensorProto parseTensor(Message message)
{
    TensorProto proto;
    while (message.next())
    {
        switch (message.tag_and_type())
        {
        case varintField(1):
        case bytesField(1): appendRepeated(message, proto.dims); break;
        case varintField(2): proto.dataType = message.get_int64(); break;
        case fixed32Field(4):
        case bytesField(4): appendRepeated(message, proto.floatData); break;
        case varintField(5):
        case bytesField(5):
        case varintField(7):
        case bytesField(7):
        case varintField(11):
        case bytesField(11): appendRepeated(message, proto.integerData); break;
        case bytesField(8): proto.name = message.get_string(); break;
        case bytesField(9): proto.rawData = message.get_view(); break;
        case fixed64Field(10):
        case bytesField(10): appendRepeated(message, proto.doubleData); break;
        case bytesField(13): proto.externalEntries.insert(readStringEntry(message.get_message())); break;
        case varintField(14): proto.isExternal = message.get_int64() != 0; break;
        default: message.skip();
        }
    }
    return proto;
}

/// The first `width` bytes of each value: on a little-endian host, the value in a type of that size.
template <typename T>
std::vector<std::byte> narrowed(const std::vector<T>& values, std::size_t width)
{
    std::vector<std::byte> bytes(values.size() * width);
    for (std::size_t i = 0; i < values.size(); ++i)
        std::memcpy(&bytes[i * width], &values[i], width);
    return bytes;
}

std::vector<std::byte> typedData(const TensorProto& proto, DType dtype)
{
    switch (dtype)
    {
    case DType::F32: return narrowed(proto.floatData, sizeof(float));
    case DType::F64: return narrowed(proto.doubleData, sizeof(double));
    default: return narrowed(proto.integerData, byteSize(dtype));
    }
}

void requireSize(const TensorType& type, std::size_t bytes)
{
    // Dividing cannot overflow, as multiplying could.
    const std::size_t width = byteSize(type.dtype);
    if (bytes % width != 0 || bytes / width != static_cast<uint64_t>(type.elements()))
        fail(ErrorCode::BadModel, "{} bytes of data do not make a tensor of {}", bytes, toString(type));
}

HostTensor toHostTensor(const TensorProto& proto, DType dtype, const SharedFile& file)
{
    const TensorType type{dtype, proto.dims};
    if (proto.rawData.empty())
    {
        std::vector<std::byte> bytes = typedData(proto, dtype);
        requireSize(type, bytes.size());
        return HostTensor::fromBytes(type, std::move(bytes));
    }
    requireSize(type, proto.rawData.size());
    return {type, std::shared_ptr<const std::byte>(file, reinterpret_cast<const std::byte*>(proto.rawData.data()))};
}

} // namespace

NamedTensor readTensor(Message message, const SharedFile& file, const WeightFiles& weightFiles,
                       std::set<std::string>& unsupported)
{
    const TensorProto proto = parseTensor(message);
    const std::optional<DType> dtype = findElementType(proto.dataType);
    if (!dtype)
    {
        unsupported.insert(describeElementType(proto.dataType));
        return {proto.name, {}};
    }
    try
    {
        return {proto.name, proto.isExternal
                                ? readExternalTensor(weightFiles, {*dtype, proto.dims}, proto.externalEntries)
                                : toHostTensor(proto, *dtype, file)};
    }
    catch (const Error& error)
    {
        if (proto.isExternal)
            fail(error.code(), "tensor '{}' is stored apart from the model, but {}", proto.name, error.what());
        fail(ErrorCode::BadModel, "tensor '{}' is damaged: {}; download or export the model again", proto.name,
             error.what());
    }
}

} // namespace xmclrt::import::onnx
