// The parts of onnx.proto that inference needs, as plain data.
#pragma once

#include "xmclrt/model.hpp"

#include <optional>
#include <set>
#include <variant>

namespace xmclrt::import::onnx {

using Integers = std::vector<int64_t>;

/// Holds nothing for the kinds of attribute that no supported operator takes.
using Attribute = std::variant<std::monostate, int64_t, float, std::string, HostTensor, Integers, std::vector<float>>;

struct NodeProto
{
    /// The file's name for the node or, failing that, for its first output.
    std::string name;
    std::string type;
    /// Empty for the default domain.
    std::string domain;
    /// An empty name is an optional input or output that is left out.
    std::vector<std::string> inputs;
    std::vector<std::string> outputs;
    std::map<std::string, Attribute> attributes;
};

struct ModelProto
{
    /// The version of the default domain.
    int64_t opset = 0;
    std::vector<NodeProto> nodes;
    std::map<std::string, HostTensor> initializers;
    std::vector<TensorInfo> inputs;
    std::vector<TensorInfo> outputs;
    /// What the file holds that these structs cannot. Unless it is empty, the tensors above are incomplete.
    std::set<std::string> unsupported;
};

} // namespace xmclrt::import::onnx
