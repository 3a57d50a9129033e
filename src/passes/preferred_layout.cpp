#include "passes/preferred_layout.hpp"

#include "passes/fuse.hpp"

#include <algorithm>

namespace xmclrt::passes {
namespace {

using namespace ir;

std::vector<int> rowMajorOrder(int rank)
{
    return orderWithInnermost(rank, rank - 1);
}

/// The order of the largest operand that is computed and has the node's rank.
std::vector<int> inheritedOrder(const Graph& graph, const Node& node, const std::vector<Strides>& strides)
{
    std::optional<Value> largest;
    for (const Value input : node.inputs)
        if (!graph[input].is<Constant>() && graph[input].type.rank() == node.type.rank() &&
            (!largest || graph[input].type.elements() > graph[*largest].type.elements()))
            largest = input;
    return largest ? memoryOrder(graph[*largest].type.shape, strides[*largest]) : rowMajorOrder(node.type.rank());
}

/// Keeps a shuffle of channels channels-last. Any other reshape that needs a copy gives a row-major tensor.
std::vector<int> orderAfterCopy(const Shape& from, const Shape& to)
{
    const int rank = static_cast<int>(to.size());
    const bool keepsImage = rank == 4 && from.size() > 4 && std::equal(to.end() - 2, to.end(), from.end() - 2);
    if (keepsImage && addressReshape({0, stridesInOrder(to, orderWithInnermost(rank, 1))}, to, from))
        return orderWithInnermost(rank, 1);
    return rowMajorOrder(rank);
}

std::vector<int> naturalOrder(const Graph& graph, const Node& node, const std::vector<Strides>& strides)
{
    const int rank = node.type.rank();
    if (node.is<Convolution>())
        return orderWithInnermost(rank, 1);
    if (const auto* opaque = node.as<Opaque>(); opaque != nullptr && opaque->schedule == Opaque::Schedule::EachPixel)
        return orderWithInnermost(rank, opaque->channelAxis);
    if (node.is<Reshape>())
        return orderAfterCopy(graph[node.inputs[0]].type.shape, node.type.shape);
    if (node.is<MatMul>() || node.is<Attention>() || node.is<CustomResult>() || writesPlainArray(node))
        return rowMajorOrder(rank);
    return inheritedOrder(graph, node, strides);
}

/// The strides of a value that lies in another's memory, or the caller's.
std::optional<Strides> borrowedStrides(const Graph& graph, const Node& node, const std::vector<Strides>& strides)
{
    if (const auto* input = node.as<Input>())
        return input->strides;
    if (node.is<CustomResult>())
        return denseStrides(node.type.shape);
    if (const auto* view = node.as<View>())
        return addressView({0, strides[node.inputs[0]]}, *view).strides;
    if (node.is<Reshape>())
        if (const auto reshaped =
                addressReshape({0, strides[node.inputs[0]]}, graph[node.inputs[0]].type.shape, node.type.shape))
            return reshaped->strides;
    return std::nullopt;
}

} // namespace

PreferredLayout layoutFor(const LayoutNeeds& needs, int rank)
{
    return {orderWithInnermost(rank, needs.innerAxis), needs.multiple};
}

std::vector<PreferredLayout> preferredLayouts(const Graph& graph, const Target& target)
{
    std::vector<std::optional<LayoutNeeds>> needs(graph.size());
    for (const Node& node : graph.nodes)
        if (const std::optional<LayoutNeeds> wanted = layoutNeedsOf(graph, node, target))
            for (int input = 0; input < wanted->inputs; ++input)
                if (auto& strictest = needs[node.inputs[input]]; !strictest || strictest->multiple < wanted->multiple)
                    strictest = wanted;

    std::vector<PreferredLayout> layouts;
    std::vector<Strides> strides;
    for (Value value = 0; value < graph.size(); ++value)
    {
        const Node& node = graph[value];
        const std::optional<LayoutNeeds>& wanted = needs[value];
        PreferredLayout layout = wanted && !node.is<Reshape>() && !writesPlainArray(node)
                                     ? layoutFor(*wanted, node.type.rank())
                                     : PreferredLayout{naturalOrder(graph, node, strides)};
        // The parts of a concatenation are stored by several launches, none of which owns the padding.
        if (node.is<Concat>())
            layout.multiple = 1;

        const std::optional<Strides> borrowed = borrowedStrides(graph, node, strides);
        layout.needsOwnMemory = node.is<Reshape>() && !borrowed;
        strides.push_back(borrowed ? *borrowed : stridesInOrder(node.type.shape, layout.order));
        layouts.push_back(std::move(layout));
    }
    return layouts;
}

} // namespace xmclrt::passes
