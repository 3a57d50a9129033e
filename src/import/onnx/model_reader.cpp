// The field numbers in this file are those of onnx.proto.
#include "import/onnx/model_reader.hpp"

#include "import/onnx/element_types.hpp"
#include "import/onnx/limits.hpp"
#include "import/onnx/node_order.hpp"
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
    Graph = 5,
    Floats = 6,
    Ints = 7,
    Strings = 8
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

std::string qualifiedType(const std::string& domain, const std::string& name, const std::string& overload)
{
    return (domain.empty() ? name : domain + "." + name) + (overload.empty() ? "" : ":" + overload);
}

/// Raises `opset` to the version that is imported, if that is one of the default domain.
void readOpsetImport(Message message, int64_t& opset)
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
        opset = std::max(opset, version);
}

/// Old exporters list every weight among the inputs.
void removeInitializedInputs(GraphProto& graph)
{
    const auto isInitialized = [&](const TensorInfo& input) { return graph.initializers.count(input.name) != 0; };
    graph.inputs.erase(std::remove_if(graph.inputs.begin(), graph.inputs.end(), isInitialized), graph.inputs.end());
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
    ModelReader(SharedFile file, const WeightFiles& weightFiles) : file_(std::move(file)), weightFiles_(weightFiles) {}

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
                if (hasGraph)
                    failAsDamaged("it has two graphs");
                model_.graph = readGraph(message.get_message());
                hasGraph = true;
                break;
            case bytesField(8):
                readOpsetImport(message.get_message(), model_.opset);
                hasOpset = true;
                break;
            case bytesField(14): model_.metadata.insert(readStringEntry(message.get_message())); break;
            case bytesField(25): readFunction(message.get_message()); break;
            default: message.skip();
            }
        }
        if (!hasGraph)
            failAsDamaged("it has no graph");
        if (!hasOpset)
            failAsDamaged("it names no opset");
        if (model_.graph.outputs.empty())
            failAsDamaged("its graph has no outputs");
        return std::move(model_);
    }

private:
    GraphProto readGraph(Message message)
    {
        GraphProto graph;
        while (message.next())
        {
            switch (message.tag_and_type())
            {
            case bytesField(1): graph.nodes.push_back(readNode(message.get_message())); break;
            case bytesField(5): readInitializer(message.get_message(), graph); break;
            case bytesField(11): graph.inputs.push_back(readValueInfo(message.get_message())); break;
            case bytesField(12): graph.outputs.push_back(readValueInfo(message.get_message())); break;
            case bytesField(15): model_.unsupported.insert("sparse initializers"); [[fallthrough]];
            default: message.skip();
            }
        }
        removeInitializedInputs(graph);
        sortNodes(graph);
        return graph;
    }

    Subgraph readSubgraph(Message message)
    {
        requireNestingWithinLimit(++depth_);
        Subgraph graph = std::make_shared<const GraphProto>(readGraph(message));
        --depth_;
        return graph;
    }

    void readFunction(Message message)
    {
        FunctionProto function;
        std::string name;
        std::string domain;
        std::string overload;
        while (message.next())
        {
            switch (message.tag_and_type())
            {
            case bytesField(1): name = message.get_string(); break;
            case bytesField(4): function.body.inputs.push_back({message.get_string(), {}, false}); break;
            case bytesField(5): function.body.outputs.push_back({message.get_string(), {}, false}); break;
            case bytesField(6): function.attributeNames.insert(message.get_string()); break;
            case bytesField(7): function.body.nodes.push_back(readNode(message.get_message())); break;
            case bytesField(9): readOpsetImport(message.get_message(), function.opset); break;
            case bytesField(10): domain = readDomain(message); break;
            case bytesField(11): addAttribute(message.get_message(), function.defaults); break;
            case bytesField(13): overload = message.get_string(); break;
            default: message.skip();
            }
        }
        for (const auto& [attributeName, value] : function.defaults)
            function.attributeNames.insert(attributeName);
        sortNodes(function.body);
        if (!model_.functions.emplace(qualifiedType(domain, name, overload), std::move(function)).second)
            failAsDamaged(fmt::format("it has two functions named '{}'", name));
    }

    NamedTensor readTensor(Message message)
    {
        return onnx::readTensor(message, file_, weightFiles_, model_.unsupported);
    }

    void readInitializer(Message message, GraphProto& graph)
    {
        auto [name, tensor] = readTensor(message);
        if (!graph.initializers.emplace(name, std::move(tensor)).second)
            failAsDamaged(fmt::format("it has two initializers named '{}'", name));
    }

    NodeProto readNode(Message message)
    {
        NodeProto node;
        std::string type;
        std::string domain;
        std::string overload;
        while (message.next())
        {
            switch (message.tag_and_type())
            {
            case bytesField(1): node.inputs.push_back(message.get_string()); break;
            case bytesField(2): node.outputs.push_back(message.get_string()); break;
            case bytesField(3): node.name = message.get_string(); break;
            case bytesField(4): type = message.get_string(); break;
            case bytesField(5): addAttribute(message.get_message(), node.attributes); break;
            case bytesField(7): domain = readDomain(message); break;
            case bytesField(8): overload = message.get_string(); break;
            default: message.skip();
            }
        }
        node.type = qualifiedType(domain, type, overload);
        if (node.name.empty() && !node.outputs.empty())
            node.name = node.outputs.front();
        return node;
    }

    void addAttribute(Message message, Attributes& attributes)
    {
        if (!attributes.insert(readAttribute(message)).second)
            failAsDamaged("a node has the same attribute twice");
    }

    std::pair<std::string, Attribute> readAttribute(Message message)
    {
        std::string name;
        AttributeType type = AttributeType::Undefined;
        float real = 0;
        int64_t integer = 0;
        std::string text;
        Message tensor;
        Message graph;
        std::vector<float> reals;
        Integers integers;
        Strings texts;
        std::string reference;
        while (message.next())
        {
            switch (message.tag_and_type())
            {
            case bytesField(1): name = message.get_string(); break;
            case fixed32Field(2): real = message.get_float(); break;
            case varintField(3): integer = message.get_int64(); break;
            case bytesField(4): text = message.get_string(); break;
            case bytesField(5): tensor = message.get_message(); break;
            case bytesField(6): graph = message.get_message(); break;
            case fixed32Field(7):
            case bytesField(7): appendRepeated(message, reals); break;
            case varintField(8):
            case bytesField(8): appendRepeated(message, integers); break;
            case bytesField(9): texts.push_back(message.get_string()); break;
            case varintField(20): type = static_cast<AttributeType>(message.get_enum()); break;
            case bytesField(21): reference = message.get_string(); break;
            default: message.skip();
            }
        }
        if (!reference.empty())
            return {name, AttributeReference{reference}};
        switch (type)
        {
        case AttributeType::Float: return {name, real};
        case AttributeType::Int: return {name, integer};
        case AttributeType::String: return {name, std::move(text)};
        case AttributeType::Tensor: return {name, readTensor(tensor).tensor};
        case AttributeType::Graph: return {name, readSubgraph(graph)};
        case AttributeType::Floats: return {name, std::move(reals)};
        case AttributeType::Ints: return {name, std::move(integers)};
        case AttributeType::Strings: return {name, std::move(texts)};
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
        else if (!mayOmitTypes())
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
        else if (elementType == 0 && mayOmitTypes())
            info.hasShape = false;
        else
            model_.unsupported.insert(describeElementType(elementType));
    }

    bool mayOmitTypes() const { return depth_ > 0; }

    SharedFile file_;
    const WeightFiles& weightFiles_;
    ModelProto model_;
    /// How many subgraphs are being read.
    int depth_ = 0;
};

} // namespace

ModelProto readModel(std::vector<std::byte> bytes, const WeightFiles& weightFiles)
{
    try
    {
        return ModelReader(std::make_shared<const std::vector<std::byte>>(std::move(bytes)), weightFiles).read();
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
