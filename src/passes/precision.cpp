#include "passes/precision.hpp"

#include "passes/fuse.hpp"

namespace xmclrt::passes {

using namespace ir;

std::vector<bool> needsFullPrecision(const Graph& graph)
{
    std::vector<bool> isExact(graph.size());
    for (Value value = graph.size() - 1; value >= 0; --value)
    {
        const Node& node = graph[value];
        const bool isCast = node.is<Elementwise>() && node.as<Elementwise>()->op == Op::Cast;
        const bool makesWideIntegers = isCast && !isFloat(node.type.dtype) && byteSize(node.type.dtype) > 1;
        // The need passes back through all that only moves or maps elements, and ends at a layer's output.
        const bool passesOn = isExact[value] && (node.is<Elementwise>() || node.is<Gather>() || !needsLaunch(node));
        for (const Value input : node.inputs)
            isExact[input] = isExact[input] || makesWideIntegers || passesOn || node.is<Opaque>();
        isExact[value] = isExact[value] || writesPlainArray(node);
    }
    return isExact;
}

} // namespace xmclrt::passes
