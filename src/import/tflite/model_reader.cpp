#include "import/tflite/model_reader.hpp"

#include "import/tflite/sparse_tensor.hpp"
#include "ir/fail.hpp"

#include <algorithm>
#include <map>

namespace xmclrt::import::tflite {
namespace {

constexpr uint32_t knownVersion = 3;

template <typename T>
uint32_t sizeOf(const flatbuffers::Vector<T>* list)
{
    return list != nullptr ? list->size() : 0;
}

template <typename Table>
const Table& entryOf(const flatbuffers::Vector<flatbuffers::Offset<Table>>* list, uint32_t index, const char* kind)
{
    if (index >= sizeOf(list))
        fail(ErrorCode::BadModel, "the model has no {} {}", kind, index);
    return *list->Get(index);
}

const schema::Model& verifiedRoot(const std::vector<std::byte>& bytes)
{
    // Only weights can lie beyond the largest FlatBuffer.
    const std::size_t size = std::min<std::size_t>(bytes.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1);
    flatbuffers::Verifier verifier(reinterpret_cast<const uint8_t*>(bytes.data()), size);
    if (!schema::VerifyModelBuffer(verifier))
        fail(ErrorCode::BadModel, "the TFLite file is damaged or cut short; download or export the model again");
    return *schema::GetModel(bytes.data());
}

std::optional<DType> findElementType(schema::ElementType type)
{
    using Type = schema::ElementType;
    static const std::map<Type, DType> types{
        {Type::FLOAT32, DType::F32}, {Type::FLOAT16, DType::F16}, {Type::FLOAT64, DType::F64},
        {Type::INT8, DType::I8},     {Type::UINT8, DType::U8},    {Type::INT16, DType::I16},
        {Type::UINT16, DType::U16},  {Type::INT32, DType::I32},   {Type::UINT32, DType::U32},
        {Type::INT64, DType::I64},   {Type::UINT64, DType::U64},  {Type::BOOL, DType::Bool}};
    const auto found = types.find(type);
    return found == types.end() ? std::nullopt : std::optional(found->second);
}

/// The generated code has an empty name for a value that the schema lacks.
template <typename Enum>
std::string nameOf(Enum value, const char* (*generatedName)(Enum), const char* kind)
{
    const std::string name = generatedName(value);
    return name.empty() ? fmt::format("{} {}", kind, static_cast<int>(value)) : name;
}

std::string typeOf(const schema::OperatorCode& code)
{
    const schema::Builtin builtin = std::max(code.builtin(), static_cast<schema::Builtin>(code.short_builtin()));
    if (builtin == schema::Builtin::CUSTOM && code.custom_name() != nullptr)
        return code.custom_name()->str();
    return nameOf(builtin, schema::EnumNameBuiltin, "built-in operator");
}

std::optional<std::string> findUnsupportedFeature(const schema::Tensor& tensor)
{
    if (!findElementType(tensor.type()))
        return "tensors of " + nameOf(tensor.type(), schema::EnumNameElementType, "element type");
    if (tensor.is_variable())
        return "variable tensors";
    if (tensor.external_buffer() != 0)
        return "weights in other files";
    if (tensor.quantization() != nullptr && tensor.quantization()->details_type() != 0)
        return "custom or blockwise quantisation";
    return std::nullopt;
}

class Reader
{
public:
    explicit Reader(std::vector<std::byte> bytes)
        : bytes_(std::make_shared<const std::vector<std::byte>>(std::move(bytes))), root_(verifiedRoot(*bytes_)),
          graph_(entryOf(root_.subgraphs(), 0, "subgraph"))
    {
    }

    ModelFile read()
    {
        if (root_.version() != knownVersion)
            fail(ErrorCode::Unsupported, "version {} of the TFLite format is not supported", root_.version());
        ModelFile file{bytes_, {}, {}, readIndices(graph_.inputs(), 0), readIndices(graph_.outputs(), 0), {}};
        if (file.outputs.empty())
            fail(ErrorCode::BadModel, "the model has no outputs");
        for (uint32_t index = 0; index < sizeOf(graph_.tensors()); ++index)
        {
            const schema::Tensor& tensor = *graph_.tensors()->Get(index);
            TensorEntry& entry = file.tensors.emplace_back();
            entry.name = uniqueName(flatbuffers::GetString(tensor.name()), index);
            if (const std::optional<std::string> feature = findUnsupportedFeature(tensor))
                file.unsupported.insert(*feature);
            else
                readNamingErrors(tensor, entry);
        }
        for (uint32_t index = 0; index < sizeOf(graph_.operators()); ++index)
            file.operators.push_back(readOperator(*graph_.operators()->Get(index)));
        return file;
    }

private:
    std::string uniqueName(std::string name, uint32_t index)
    {
        while (name.empty() || !names_.insert(name).second)
            name += fmt::format("#{}", index);
        return name;
    }

    std::vector<int> readIndices(const flatbuffers::Vector<int32_t>* list, int lowest) const
    {
        std::vector<int> indices;
        for (const int64_t index : toIntegers(list))
        {
            if (index < lowest || index >= sizeOf(graph_.tensors()))
                fail(ErrorCode::BadModel, "the model has no tensor {}", index);
            indices.push_back(static_cast<int>(index));
        }
        return indices;
    }

    OperatorEntry readOperator(const schema::Operator& table) const
    {
        OperatorEntry entry{typeOf(entryOf(root_.operator_codes(), table.code_index(), "operator code")),
                            readIndices(table.inputs(), absentTensor), readIndices(table.outputs(), 0), &table};
        if (entry.outputs.empty())
            fail(ErrorCode::Unsupported, "an operator without outputs, {}, is not supported", entry.type);
        return entry;
    }

    void readNamingErrors(const schema::Tensor& tensor, TensorEntry& entry) const
    {
        try
        {
            entry.type = {findElementType(tensor.type()).value(), toIntegers(tensor.shape())};
            entry.contents = readContents(entry.type, tensor);
            if (tensor.quantization() != nullptr && !isFloat(entry.type.dtype))
                entry.quantization = readQuantization(*tensor.quantization());
            if (!entry.contents && sizeOf(tensor.shape_signature()) > 0)
                entry.type.shape = toIntegers(tensor.shape_signature());
        }
        catch (const Error& error)
        {
            fail(error.code(), "tensor '{}': {}", entry.name, error.what());
        }
    }

    HostTensor inPlace(TensorType type, const void* data) const
    {
        return {std::move(type), {bytes_, static_cast<const std::byte*>(data)}};
    }

    std::optional<HostTensor> readContents(const TensorType& type, const schema::Tensor& tensor) const
    {
        if (type.elements() == 0)
            return HostTensor::fromBytes(type, {});
        // The first buffer is always empty.
        if (tensor.buffer() == 0)
            return std::nullopt;

        const schema::Buffer& buffer = entryOf(root_.buffers(), tensor.buffer(), "buffer");
        // Converters write an offset of 1 as a placeholder.
        const bool isAppended = buffer.offset() > 1;
        const uint64_t size = isAppended ? buffer.size() : sizeOf(buffer.data());
        if (size == 0)
            return std::nullopt;
        if (isAppended && (buffer.offset() > bytes_->size() || size > bytes_->size() - buffer.offset()))
            fail(ErrorCode::BadModel, "its data lies beyond the end of the file, which may be cut short");
        const auto count = static_cast<int64_t>(size / byteSize(type.dtype));
        const void* data =
            isAppended ? static_cast<const void*>(bytes_->data() + buffer.offset()) : buffer.data()->data();
        if (tensor.sparsity() != nullptr)
            return densify(inPlace({type.dtype, {count}}, data), type.shape, *tensor.sparsity());
        if (count != type.elements())
            fail(ErrorCode::BadModel, "{} bytes do not make {}", size, toString(type));
        return inPlace(type, data);
    }

    std::optional<QuantizationEntry> readQuantization(const schema::Quantization& table) const
    {
        const int64_t count = sizeOf(table.scale());
        // A lone scale of zero also means plain integers.
        if (count == 0 || (count == 1 && table.scale()->Get(0) == 0))
            return std::nullopt;
        if (table.zero_point() == nullptr)
            fail(ErrorCode::BadModel, "it has a scale but no zero point");
        return QuantizationEntry{inPlace({DType::F32, {count}}, table.scale()->Data()),
                                 inPlace({DType::I64, {table.zero_point()->size()}}, table.zero_point()->Data()),
                                 table.axis()};
    }

    std::shared_ptr<const std::vector<std::byte>> bytes_;
    const schema::Model& root_;
    const schema::Subgraph& graph_;
    std::set<std::string> names_;
};

} // namespace

ModelFile readModel(std::vector<std::byte> bytes)
{
    return Reader(std::move(bytes)).read();
}

} // namespace xmclrt::import::tflite
