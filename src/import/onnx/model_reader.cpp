// The field numbers in this file are those of onnx.proto.
#include "import/onnx/model_reader.hpp"

#include "import/onnx/element_types.hpp"
#include "import/onnx/tensor_reader.hpp"
#include "ir/fail.hpp"

#include <algorithm>

namespace xmclrt::import::onnx {
namespace {

enum class AttributeType
{
    Undefined = 0,
    Float = 1,
    Int = 2,
    String = 3,
    Tensor = 4,
    Floats = 6,
    Ints = 7
};

[[noreturn]] void failAsDamaged(std::string_view symptom)
{
    fail(ErrorCode::BadModel,
         "the file is truncated, damaged or not an ONNX model ({}); download or export the model again", symptom);
}

/// The default domain goes by two names.
std::string readDomain(Message& message)
{
    std::string domain = message.get_string();
    return domain == "ai.onnx" ? "" : domain;
}

int64_t readDimension(Message message)
{
    constexpr int64_t open = -1;
    return message.next(1, protozero::pbf_wire_type::varint) ? std::max(message.get_int64(), open) : open;
}

Shape readShape(Message message)
{
    Shape shape;
    while (message.next(1, protozero::pbf_wire_type::length_delimited))
        shape.push_back(readDimension(message.get_message()));
    return shape;
}

class ModelReader
{
public:
    explicit ModelReader(SharedFile file) : file_(std::move(file)) {}

    ModelProto read() &&
    {
        bool hasGraph = false;
        bool hasOpset = false;
        Message message(reinterpret_cast<const char*>(file_->data()), file_->size());
        while (message.next())
        {
            switch (message.tag_and_type())
            {
            case bytesField(7):
                readGraph(message.get_message());
                hasGraph = true;
                break;
            case bytesField(8):
                readOpsetImport(message.get_message());
                hasOpset = true;
                break;
            default: message.skip();
            }
        }
        if (!hasGraph)
            failAsDamaged("it has no graph");
        if (!hasOpset)
            failAsDamaged("it names no opset");
        if (model_.outputs.empty())
            failAsDamaged("its graph has no outputs");
        return std::move(model_);
    }

private:
    void readOpsetImport(Message message)
    {
        std::string domain;
        int64_t version = 0;
        while (message.next())
        {
            switch (message.tag_and_type())
            {
            case bytesField(1): domain = readDomain(message); break;
            case varintField(2): version = message.get_int64(); break;
            default: message.skip();
            }
        }
        if (domain.empty())
            model_.opset = std::max(model_.opset, version);
    }

    void readGraph(Message message)
    {
        while (message.next())
        {
            switch (message.tag_and_type())
            {
            case bytesField(1): model_.nodes.push_back(readNode(message.get_message())); break;
            case bytesField(5): readInitializer(message.get_message()); break;
            case bytesField(11): model_.inputs.push_back(readValueInfo(message.get_message())); break;
            case bytesField(12): model_.outputs.push_back(readValueInfo(message.get_message())); break;
            case bytesField(15): model_.unsupported.insert("sparse initializers"); [[fallthrough]];
            default: message.skip();
            }
        }
    }

    void readInitializer(Message message)
    {
        auto [name, tensor] = readTensor(message, file_, model_.unsupported);
        if (!model_.initializers.emplace(name, std::move(tensor)).second)
            failAsDamaged(fmt::format("it has two initializers named '{}'", name));
    }

    NodeProto readNode(Message message)
    {
        NodeProto node;
        while (message.next())
        {
            switch (message.tag_and_type())
            {
            case bytesField(1): node.inputs.push_back(message.get_string()); break;
            case bytesField(2): node.outputs.push_back(message.get_string()); break;
            case bytesField(3): node.name = message.get_string(); break;
            case bytesField(4): node.type = message.get_string(); break;
            case bytesField(5):
                if (!node.attributes.insert(readAttribute(message.get_message())).second)
                    failAsDamaged("a node has the same attribute twice");
                break;
            case bytesField(7): node.domain = readDomain(message); break;
            default: message.skip();
            }
        }
        if (node.name.empty() && !node.outputs.empty())
            node.name = node.outputs.front();
        return node;
    }

    std::pair<std::string, Attribute> readAttribute(Message message)
    {
        std::string name;
        AttributeType type = AttributeType::Undefined;
        float real = 0;
        int64_t integer = 0;
        std::string text;
        Message tensor;
        std::vector<float> reals;
        Integers integers;
        while (message.next())
        {
            switch (message.tag_and_type())
            {
            case bytesField(1): name = message.get_string(); break;
            case fixed32Field(2): real = message.get_float(); break;
            case varintField(3): integer = message.get_int64(); break;
            case bytesField(4): text = message.get_string(); break;
            case bytesField(5): tensor = message.get_message(); break;
            case fixed32Field(7):
            case bytesField(7): appendRepeated(message, reals); break;
            case varintField(8):
            case bytesField(8): appendRepeated(message, integers); break;
            case varintField(20): type = static_cast<AttributeType>(message.get_enum()); break;
            default: message.skip();
            }
        }
        switch (type)
        {
        case AttributeType::Float: return {name, real};
        case AttributeType::Int: return {name, integer};
        case AttributeType::String: return {name, std::move(text)};
        case AttributeType::Tensor: return {name, readTensor(tensor, file_, model_.unsupported).tensor};
        case AttributeType::Floats: return {name, std::move(reals)};
        case AttributeType::Ints: return {name, std::move(integers)};
        default: return {name, std::monostate{}};
        }
    }

    TensorInfo readValueInfo(Message message)
    {
        TensorInfo info;
        info.hasShape = false;
        while (message.next())
        {
            switch (message.tag_and_type())
            {
            case bytesField(1): info.name = message.get_string(); break;
            case bytesField(2): readType(message.get_message(), info); break;
            default: message.skip();
            }
        }
        return info;
    }

    void readType(Message message, TensorInfo& info)
    {
        if (message.next(1, protozero::pbf_wire_type::length_delimited))
            readTensorType(message.get_message(), info);
        else
            model_.unsupported.insert("inputs or outputs that are not tensors");
    }

    void readTensorType(Message message, TensorInfo& info)
    {
        int64_t elementType = 0;
        while (message.next())
        {
            switch (message.tag_and_type())
            {
            case varintField(1): elementType = message.get_int64(); break;
            case bytesField(2):
                info.type.shape = readShape(message.get_message());
                info.hasShape = true;
                break;
            default: message.skip();
            }
        }
        if (const std::optional<DType> dtype = findElementType(elementType))
            info.type.dtype = *dtype;
        else
            model_.unsupported.insert(describeElementType(elementType));
    }

    SharedFile file_;
    ModelProto model_;
};

} // namespace

ModelProto readModel(std::vector<std::byte> bytes)
{
    try
    {
        return ModelReader(std::make_shared<const std::vector<std::byte>>(std::move(bytes))).read();
    }
    catch (const protozero::end_of_buffer_exception&)
    {
        failAsDamaged("it ends in the middle of a field");
    }
    catch (const protozero::exception&)
    {
        failAsDamaged("it is not valid protobuf");
    }
}

} // namespace xmclrt::import::onnx
