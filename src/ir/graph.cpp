#include "ir/graph.hpp"

namespace xmclrt::ir {

std::vector<std::vector<Value>> consumersOf(const Graph& graph)
{
    std::vector<std::vector<Value>> consumers(graph.size());
    for (Value value = 0; value < graph.size(); ++value)
        for (const Value input : graph[value].inputs)
            consumers[input].push_back(value);
    return consumers;
}

Graph withoutDeadNodes(Graph graph)
{
    std::vector<bool> isLive(graph.size());
    for (const Value output : graph.outputs)
        isLive[output] = true;
    for (Value value = graph.size() - 1; value >= 0; --value)
        if (isLive[value])
            for (const Value input : graph[value].inputs)
                isLive[input] = true;

    Graph live;
    std::vector<Value> renamed(graph.size());
    for (Value value = 0; value < graph.size(); ++value)
    {
        if (!isLive[value])
            continue;
        renamed[value] = live.size();
        for (Value& input : live.nodes.emplace_back(std::move(graph.nodes[value])).inputs)
            input = renamed[input];
    }
    for (const Value output : graph.outputs)
        live.outputs.push_back(renamed[output]);
    return live;
}

} // namespace xmclrt::ir
