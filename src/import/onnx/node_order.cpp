#include "import/onnx/node_order.hpp"

#include "ir/fail.hpp"

#include <algorithm>
#include <queue>

namespace xmclrt::import::onnx {
namespace {

/// For each tensor, the position of the node that makes it; none for an input or an initializer.
using Producers = std::map<std::string, std::optional<std::size_t>>;

Producers findProducers(const GraphProto& graph)
{
    Producers producers;
    const auto define = [&](const std::string& name, std::optional<std::size_t> node) {
        if (!producers.emplace(name, node).second)
            fail(ErrorCode::BadModel, "the model defines the tensor '{}' twice", name);
    };
    for (const auto& [name, tensor] : graph.initializers)
        define(name, std::nullopt);
    for (const TensorInfo& input : graph.inputs)
        define(input.name, std::nullopt);
    for (std::size_t node = 0; node < graph.nodes.size(); ++node)
        for (const std::string& output : graph.nodes[node].outputs)
            if (!output.empty())
                define(output, node);
    return producers;
}

} // namespace

Strings namesReadBy(const NodeProto& node)
{
    Strings names = node.inputs;
    names.erase(std::remove(names.begin(), names.end(), ""), names.end());
    for (const auto& [name, attribute] : node.attributes)
        if (const auto* subgraph = std::get_if<Subgraph>(&attribute))
            names.insert(names.end(), (*subgraph)->outerNames.begin(), (*subgraph)->outerNames.end());
    return names;
}

void sortNodes(GraphProto& graph)
{
    const Producers producers = findProducers(graph);
    for (const TensorInfo& output : graph.outputs)
        if (producers.count(output.name) == 0)
            graph.outerNames.insert(output.name);

    std::vector<NodeProto>& nodes = graph.nodes;
    std::vector<std::vector<std::size_t>> readers(nodes.size());
    std::vector<int> inputsAwaited(nodes.size());
    std::priority_queue<std::size_t, std::vector<std::size_t>, std::greater<>> ready;
    for (std::size_t node = 0; node < nodes.size(); ++node)
    {
        for (const std::string& input : namesReadBy(nodes[node]))
        {
            const auto producer = producers.find(input);
            if (producer == producers.end())
                graph.outerNames.insert(input);
            else if (producer->second)
            {
                readers[*producer->second].push_back(node);
                ++inputsAwaited[node];
            }
        }
        if (inputsAwaited[node] == 0)
            ready.push(node);
    }

    std::vector<NodeProto> sorted;
    while (!ready.empty())
    {
        const std::size_t node = ready.top();
        ready.pop();
        sorted.push_back(std::move(nodes[node]));
        for (std::size_t reader : readers[node])
            if (--inputsAwaited[reader] == 0)
                ready.push(reader);
    }
    const auto stuck = std::find_if(inputsAwaited.begin(), inputsAwaited.end(), [](int count) { return count > 0; });
    if (stuck != inputsAwaited.end())
        fail(ErrorCode::BadModel, "node '{}' depends on a cycle in the graph",
             nodes[stuck - inputsAwaited.begin()].name);
    nodes = std::move(sorted);
}

void requireNoOuterNames(const GraphProto& graph)
{
    if (graph.outerNames.empty())
        return;
    for (const NodeProto& node : graph.nodes)
        for (const std::string& name : namesReadBy(node))
            if (graph.outerNames.count(name) != 0)
                fail(ErrorCode::BadModel, "node '{}' reads '{}', which nothing makes", node.name, name);
    fail(ErrorCode::BadModel, "nothing in the model makes its output '{}'", *graph.outerNames.begin());
}

} // namespace xmclrt::import::onnx
