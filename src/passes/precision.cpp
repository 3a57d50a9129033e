#include "passes/precision.hpp"

#include "passes/fuse.hpp"

namespace xmclrt::passes {

using namespace ir;

namespace {

/// Squares and higher powers, and their sums. As a half, the square of 256 overflows and that of 0.0001 is zero.
std::vector<bool> findPowers(const Graph& graph)
{
    std::vector<bool> isPower(graph.size());
    for (Value value = 0; value < graph.size(); ++value)
    {
        const Node& node = graph[value];
        const bool isProduct = isOp(node, Op::Mul);
        const bool keepsRange =
            isProduct || node.is<Reduce>() || node.is<Pool>() || node.is<View>() || node.is<Reshape>();
        isPower[value] = isOp(node, Op::Pow) || (isProduct && node.inputs[0] == node.inputs[1]) ||
                         (keepsRange && isPower[node.inputs[0]]);
    }
    return isPower;
}

} // namespace

std::vector<bool> needsFullPrecision(const Graph& graph)
{
    const std::vector<bool> isPower = findPowers(graph);
    std::vector<bool> isExact(graph.size());
    for (Value value = graph.size() - 1; value >= 0; --value)
    {
        const Node& node = graph[value];
        const bool isCast = isOp(node, Op::Cast);
        const bool makesWideIntegers = isCast && !isFloat(node.type.dtype) && byteSize(node.type.dtype) > 1;
        // The need passes back through all that only moves or maps elements, and ends at a layer's output.
        const bool passesOn = isExact[value] && (node.is<Elementwise>() || node.is<Gather>() || !needsLaunch(node));
        for (const Value input : node.inputs)
            isExact[input] = isExact[input] || makesWideIntegers || passesOn || node.is<Opaque>() ||
                             node.is<Custom>() || (node.is<Reduce>() && graph[input].is<Reduce>());
        isExact[value] = isExact[value] || isPower[value] || writesPlainArray(node);
    }
    return isExact;
}

} // namespace xmclrt::passes
