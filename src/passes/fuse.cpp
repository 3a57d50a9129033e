#include "passes/fuse.hpp"

#include <algorithm>

namespace xmclrt::passes {
namespace {

using namespace ir;

/// Each node may bring operands, and a device need accept only 1,024 bytes of kernel arguments.
constexpr std::size_t maxNodesInLaunch = 16;

/// A kernel that reads its own output back can take no further work.
bool takesFusedWork(const Node& node)
{
    return !writesPlainArray(node) && !node.is<Scatter>() && !node.is<TopK>();
}

} // namespace

bool needsLaunch(const Node& node)
{
    return !(node.is<Input>() || node.is<Constant>() || node.is<View>() || node.is<Reshape>() || node.is<Concat>() ||
             node.is<CustomResult>());
}

bool writesPlainArray(const Node& node)
{
    return node.is<Recurrence>() || (node.is<Opaque>() && node.as<Opaque>()->schedule == Opaque::Schedule::OneGroup);
}

std::vector<std::vector<Value>> fuse(const Graph& graph, bool isEnabled)
{
    const std::vector<std::vector<Value>> consumers = consumersOf(graph);
    std::vector<bool> isOutput(graph.size());
    for (const Value output : graph.outputs)
        isOutput[output] = true;

    // Going backwards, a node joins the launch of its readers if they all share one and read it element by element.
    std::vector<std::vector<Value>> members(graph.size());
    std::vector<Value> storedBy(graph.size(), -1);
    std::vector<bool> hasHeavyNode(graph.size());
    for (Value value = graph.size() - 1; value >= 0; --value)
    {
        const Node& node = graph[value];
        if (!needsLaunch(node))
            continue;
        const bool isHeavy = !node.is<Elementwise>();
        const std::vector<Value>& readers = consumers[value];
        const Value launch = isOutput[value] || !isEnabled ? -1 : storedBy[readers[0]];
        const auto readsInLaunch = [&](Value reader) {
            return storedBy[reader] == launch && graph[reader].is<Elementwise>();
        };
        const bool joins = launch >= 0 && std::all_of(readers.begin(), readers.end(), readsInLaunch) &&
                           node.type.shape == graph[launch].type.shape && takesFusedWork(node) &&
                           !(isHeavy && hasHeavyNode[launch]) && members[launch].size() < maxNodesInLaunch;

        const Value stored = joins ? launch : value;
        storedBy[value] = stored;
        hasHeavyNode[stored] = hasHeavyNode[stored] || isHeavy;
        members[stored].insert(members[stored].begin(), value);
    }
    return members;
}

} // namespace xmclrt::passes
