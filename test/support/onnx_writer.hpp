// Writes small ONNX models for tests:
//
//     OnnxWriter(13)
//         .input("x", {DType::F32, {-1, 3, 8, 8}})
//         .initializer("w", HostTensor::fromReals({DType::F32, {1, 3, 1, 1}}, {1, 2, 3}))
//         .node("Conv", {"x", "w"}, {"y"}, {{"strides", Ints{2, 2}}})
//         .output("y")
//         .bytes();
#pragma once

#include "xmclrt/tensor.hpp"

#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include <map>
#include <variant>

namespace xmclrt::test {

using Ints = std::vector<int64_t>;
using Floats = std::vector<float>;
using Names = std::vector<std::string>;

/// A serialised GraphProto, from OnnxWriter::graph().
struct EncodedGraph
{
    std::string message;
};

/// Within a function, stands for the call's attribute of this name.
struct Reference
{
    std::string name;
};

using AttributeValue = std::variant<int, float, std::string, HostTensor, Ints, Floats, EncodedGraph, Reference>;
using Attributes = std::map<std::string, AttributeValue>;

inline std::vector<std::byte> toBytes(const std::string& text)
{
    const auto* first = reinterpret_cast<const std::byte*>(text.data());
    return {first, first + text.size()};
}

/// The numbers in its methods are the field numbers of onnx.proto.
class OnnxWriter
{
public:
    explicit OnnxWriter(int opset = 13) : opset_(opset) {}

    /// A size of -1 is left open.
    OnnxWriter& input(const std::string& name, const TensorType& type)
    {
        return addToGraph(11, valueInfo(name, type.dtype, &type.shape));
    }

    OnnxWriter& output(const std::string& name, const TensorType& type)
    {
        return addToGraph(12, valueInfo(name, type.dtype, &type.shape));
    }

    /// Declares no shape.
    OnnxWriter& output(const std::string& name, DType dtype = DType::F32)
    {
        return addToGraph(12, valueInfo(name, dtype, nullptr));
    }

    OnnxWriter& initializer(const std::string& name, const HostTensor& value)
    {
        return encodedInitializer(tensor(name, value));
    }

    /// A vector of int64, as shapes and axes are given.
    OnnxWriter& integers(const std::string& name, const Ints& values)
    {
        return initializer(name, HostTensor::fromIntegers({DType::I64, {static_cast<int64_t>(values.size())}}, values));
    }

    /// Takes a serialised TensorProto.
    OnnxWriter& encodedInitializer(const std::string& message) { return addToGraph(5, message); }

    /// The node has no name, so it goes by that of its first output.
    OnnxWriter& node(const std::string& type, const std::vector<std::string>& inputs,
                     const std::vector<std::string>& outputs, const Attributes& attributes = {},
                     const std::string& domain = "")
    {
        std::string message;
        protozero::pbf_writer writer(message);
        for (const std::string& input : inputs)
            writer.add_string(1, input);
        for (const std::string& output : outputs)
            writer.add_string(2, output);
        writer.add_string(4, type);
        for (const auto& [name, value] : attributes)
            writer.add_message(5, attribute(name, value));
        writer.add_string(7, domain);
        return addToGraph(1, message);
    }

    /// For a node's attribute.
    EncodedGraph graph() const { return {graph_}; }

    /// Defines a function in the domain "local", from the nodes, the opset and the names of the inputs and outputs of
    /// `body`.
    OnnxWriter& function(const std::string& name, const OnnxWriter& body, const Names& attributes = {},
                         const Attributes& defaults = {})
    {
        protozero::pbf_writer model(functions_);
        protozero::pbf_writer writer(model, 25);
        writer.add_string(1, name);
        for (protozero::pbf_reader field(body.graph_); field.next();)
        {
            const protozero::pbf_tag_type number = field.tag();
            const std::string message = field.get_string();
            if (number == 1)
                writer.add_message(7, message);
            else if (protozero::pbf_reader info(message); info.next(1))
                writer.add_string(number == 11 ? 4 : 5, info.get_string());
        }
        for (const std::string& attributeName : attributes)
            writer.add_string(6, attributeName);
        protozero::pbf_writer(writer, 9).add_int64(2, body.opset_);
        writer.add_string(10, "local");
        for (const auto& [attributeName, value] : defaults)
            writer.add_message(11, attribute(attributeName, value));
        return *this;
    }

    std::vector<std::byte> bytes() const
    {
        constexpr int irVersion = 8;
        std::string message;
        protozero::pbf_writer writer(message);
        writer.add_int64(1, irVersion);
        writer.add_message(7, graph_);
        protozero::pbf_writer(writer, 8).add_int64(2, opset_);
        return toBytes(message + functions_);
    }

private:
    static int typeCode(DType dtype)
    {
        static const std::map<DType, int> codes{{DType::F32, 1},  {DType::U8, 2},   {DType::I8, 3},   {DType::U16, 4},
                                                {DType::I16, 5},  {DType::I32, 6},  {DType::I64, 7},  {DType::Bool, 9},
                                                {DType::F16, 10}, {DType::F64, 11}, {DType::U32, 12}, {DType::U64, 13}};
        return codes.at(dtype);
    }

    static std::string tensor(const std::string& name, const HostTensor& value)
    {
        std::string message;
        protozero::pbf_writer writer(message);
        for (int64_t size : value.type.shape)
            writer.add_int64(1, size);
        writer.add_int32(2, typeCode(value.type.dtype));
        writer.add_string(8, name);
        writer.add_bytes(9, reinterpret_cast<const char*>(value.data.get()), value.type.bytes());
        return message;
    }

    static std::string shapeMessage(const Shape& shape)
    {
        std::string message;
        protozero::pbf_writer writer(message);
        for (int64_t size : shape)
        {
            protozero::pbf_writer dimension(writer, 1);
            if (size < 0)
                dimension.add_string(2, "open");
            else
                dimension.add_int64(1, size);
        }
        return message;
    }

    static std::string valueInfo(const std::string& name, DType dtype, const Shape* shape)
    {
        std::string message;
        protozero::pbf_writer writer(message);
        writer.add_string(1, name);
        {
            protozero::pbf_writer type(writer, 2);
            protozero::pbf_writer tensorType(type, 1);
            tensorType.add_int32(1, typeCode(dtype));
            if (shape)
                tensorType.add_message(2, shapeMessage(*shape));
        }
        return message;
    }

    static std::string attribute(const std::string& name, const AttributeValue& value)
    {
        constexpr int typeCodeOfAlternative[] = {2, 1, 3, 4, 7, 6, 5, 0};
        std::string message;
        protozero::pbf_writer writer(message);
        writer.add_string(1, name);
        if (const auto* real = std::get_if<float>(&value))
            writer.add_float(2, *real);
        else if (const auto* integer = std::get_if<int>(&value))
            writer.add_int64(3, *integer);
        else if (const auto* text = std::get_if<std::string>(&value))
            writer.add_string(4, *text);
        else if (const auto* array = std::get_if<HostTensor>(&value))
            writer.add_message(5, tensor("", *array));
        else if (const auto* reals = std::get_if<Floats>(&value))
            writer.add_packed_float(7, reals->begin(), reals->end());
        else if (const auto* subgraph = std::get_if<EncodedGraph>(&value))
            writer.add_message(6, subgraph->message);
        else if (const auto* reference = std::get_if<Reference>(&value))
            writer.add_string(21, reference->name);
        else
            writer.add_packed_int64(8, std::get<Ints>(value).begin(), std::get<Ints>(value).end());
        writer.add_int32(20, typeCodeOfAlternative[value.index()]);
        return message;
    }

    OnnxWriter& addToGraph(protozero::pbf_tag_type field, const std::string& message)
    {
        protozero::pbf_writer(graph_).add_message(field, message);
        return *this;
    }

    int opset_;
    std::string graph_;
    std::string functions_;
};

} // namespace xmclrt::test
