#include "passes/fuse.hpp"

#include <algorithm>
#include <climits>

namespace xmclrt::passes {
namespace {

using namespace ir;

/// Each node may bring operands, and a device need accept only 1,024 bytes of kernel arguments.
constexpr std::size_t maxNodesInLaunch = 16;

/// A node with one operand, or whose others are single numbers, brings none.
bool mayBringOperands(const Graph& graph, const Node& node)
{
    return std::any_of(node.inputs.begin() + 1, node.inputs.end(),
                       [&](Value input) { return !graph[input].is<Constant>() || graph[input].type.elements() > 1; });
}

bool hasRoom(const Graph& graph, const std::vector<Value>& members)
{
    const auto bringing = std::count_if(members.begin(), members.end(), [&](Value member) {
        return graph[member].is<Elementwise>() && mayBringOperands(graph, graph[member]);
    });
    return static_cast<std::size_t>(bringing) + 1 < maxNodesInLaunch && members.size() < 4 * maxNodesInLaunch;
}

/// A kernel that reads its own output back can take no further work.
bool takesFusedWork(const Node& node)
{
    return !writesPlainArray(node) && !node.is<Scatter>() && !node.is<TopK>();
}

/// The elementwise nodes, backwards, and then the heavy ones. Of those that could join one launch, the one that comes
/// after the most others gets it, so that a short branch need not wait for a long one.
std::vector<Value> joiningOrder(const Graph& graph)
{
    std::vector<int> depths(graph.size());
    std::vector<Value> order;
    for (Value value = 0; value < graph.size(); ++value)
    {
        const Node& node = graph[value];
        for (const Value input : node.inputs)
            depths[value] = std::max(depths[value], depths[input]);
        depths[value] += needsLaunch(node) && !node.is<Elementwise>() ? 1 : 0;
        if (needsLaunch(node))
            order.push_back(value);
    }
    const auto rank = [&](Value value) {
        return std::pair(graph[value].is<Elementwise>() ? INT_MAX : depths[value], value);
    };
    std::sort(order.begin(), order.end(), [&](Value a, Value b) { return rank(a) > rank(b); });
    return order;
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

    // A node joins the launch of its readers if they all share one and read it element by element.
    std::vector<std::vector<Value>> members(graph.size());
    std::vector<Value> storedBy(graph.size(), -1);
    std::vector<bool> hasHeavyNode(graph.size());
    for (const Value value : joiningOrder(graph))
    {
        const Node& node = graph[value];
        const bool isHeavy = !node.is<Elementwise>();
        const std::vector<Value>& readers = consumers[value];
        const Value launch = isOutput[value] || !isEnabled ? -1 : storedBy[readers[0]];
        const auto readsInLaunch = [&](Value reader) {
            return storedBy[reader] == launch && graph[reader].is<Elementwise>();
        };
        const bool joins = launch >= 0 && std::all_of(readers.begin(), readers.end(), readsInLaunch) &&
                           node.type.shape == graph[launch].type.shape && takesFusedWork(node) &&
                           (isHeavy ? !hasHeavyNode[launch] : hasRoom(graph, members[launch]));

        const Value stored = joins ? launch : value;
        storedBy[value] = stored;
        hasHeavyNode[stored] = hasHeavyNode[stored] || isHeavy;
        members[stored].insert(std::lower_bound(members[stored].begin(), members[stored].end(), value), value);
    }
    return members;
}

} // namespace xmclrt::passes
