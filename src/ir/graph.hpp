#pragma once

#include "ir/primitives.hpp"

namespace xmclrt::ir {

/// The result of a node, named by the node's position in its graph.
using Value = int;

struct Node
{
    Primitive primitive;
    std::vector<Value> inputs;
    TensorType type;
    /// The model's name for the operator that this node came from.
    std::string name;

    template <typename P>
    const P* as() const
    {
        return std::get_if<P>(&primitive);
    }
    template <typename P>
    bool is() const
    {
        return std::holds_alternative<P>(primitive);
    }
};

/// Every node comes after its inputs.
struct Graph
{
    std::vector<Node> nodes;
    std::vector<Value> outputs;

    const Node& operator[](Value value) const { return nodes[value]; }
    int size() const { return static_cast<int>(nodes.size()); }
};

/// For each value, the nodes that read it, once for each time that they do.
std::vector<std::vector<Value>> consumersOf(const Graph& graph);

/// The graph without the nodes that no output depends on.
Graph withoutDeadNodes(Graph graph);

} // namespace xmclrt::ir
