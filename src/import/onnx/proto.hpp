// The parts of onnx.proto that inference needs, as plain data.
#pragma once

#include "xmclrt/model.hpp"

#include <optional>
#include <set>
#include <variant>

namespace xmclrt::import::onnx {

struct GraphProto;

using Integers = std::vector<int64_t>;
using Strings = std::vector<std::string>;
using Subgraph = std::shared_ptr<const GraphProto>;

/// Within a function, stands for the attribute of this name that the call gives.
struct AttributeReference
{
    std::string name;
};

/// Holds nothing for the kinds of attribute that no supported operator takes.
using Attribute = std::variant<std::monostate, int64_t, float, std::string, HostTensor, Integers, std::vector<float>,
                               Strings, Subgraph, AttributeReference>;
using Attributes = std::map<std::string, Attribute>;

struct NodeProto
{
    /// The file's name for the node or, failing that, for its first output.
    std::string name;
    /// "Name" in the default domain and "domain.Name" in others. An overload of a function adds ":overload".
    std::string type;
    /// An empty name is an optional input or output that is left out.
    std::vector<std::string> inputs;
    std::vector<std::string> outputs;
    Attributes attributes;
};

struct GraphProto
{
    /// Each comes after those that it reads.
    std::vector<NodeProto> nodes;
    std::map<std::string, HostTensor> initializers;
    /// Without those that have an initializer.
    std::vector<TensorInfo> inputs;
    std::vector<TensorInfo> outputs;
    /// The tensors that it, or a graph within it, takes from the graphs around it.
    std::set<std::string> outerNames;
};

struct FunctionProto
{
    /// The version of the default domain, or zero if it names none.
    int64_t opset = 0;
    /// Its inputs and outputs have names only.
    GraphProto body;
    std::set<std::string> attributeNames;
    Attributes defaults;
};

struct ModelProto
{
    /// The version of the default domain.
    int64_t opset = 0;
    GraphProto graph;
    /// By the type of the nodes that call them.
    std::map<std::string, FunctionProto> functions;
    /// What the file holds that these structs cannot. Unless it is empty, the tensors above are incomplete.
    std::set<std::string> unsupported;
    std::map<std::string, std::string> metadata;
    CustomOperators customOperators;

    int64_t opsetOf(const FunctionProto& function) const { return function.opset != 0 ? function.opset : opset; }
};

} // namespace xmclrt::import::onnx
