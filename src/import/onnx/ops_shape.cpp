// Operators that rearrange or repeat all of a tensor's elements.
#include "import/onnx/operators.hpp"
#include "import/rearrangements.hpp"

#include <algorithm>

namespace xmclrt::import::onnx {
namespace {

Outputs identity(Node& node)
{
    return node.input(0);
}

Outputs reshape(Node& node)
{
    const Expr x = node.input(0);
    Shape shape = node.integerInput(1);
    if (!node.flag("allowzero"))
        for (int axis = 0; axis < static_cast<int>(shape.size()); ++axis)
            if (shape[axis] == 0)
                shape[axis] = x.shape()[resolveAxis(axis, x.rank())];
    return reshapeWithOpenSize(x, shape);
}

Outputs flatten(Node& node)
{
    const Expr x = node.input(0);
    const int64_t axis = node.integer("axis", 1);
    return flattenAt(x, axis == x.rank() ? x.rank() : resolveAxis(axis, x.rank()));
}

Outputs squeeze(Node& node)
{
    return import::squeeze(node.input(0), node.findList("axes", 1, 13).value_or(Integers()));
}

Outputs unsqueeze(Node& node)
{
    const Expr x = node.input(0);
    const Integers given = node.list("axes", 1, 13);
    std::vector<int> axes = resolveAxes(given, x.rank() + static_cast<int>(given.size()));
    std::sort(axes.begin(), axes.end());
    Shape shape = x.shape();
    for (int axis : axes)
        shape.insert(shape.begin() + axis, 1);
    return x.reshape(shape);
}

Outputs transpose(Node& node)
{
    const Expr x = node.input(0);
    const std::optional<Integers> given = node.findAttribute<Integers>("perm");
    std::vector<int> order = resolveAxesOrAll(given, x.rank());
    if (!given)
        std::reverse(order.begin(), order.end());
    return x.transpose(order);
}

Outputs expand(Node& node)
{
    const Expr x = node.input(0);
    return x.broadcast(ir::broadcastShapes(x.shape(), node.integerInput(1)));
}

Outputs tile(Node& node)
{
    return import::tile(node.input(0), node.integerInput(1));
}

/// What DepthToSpace and SpaceToDepth have in common.
struct Blocks
{
    Expr x;
    int64_t batch, channels, height, width, size;
    /// Within the deep tensor's channel index, the position in the block varies fastest.
    bool channelsOutermost;
};

Blocks readBlocks(Node& node)
{
    const Expr x = node.input(0);
    requireRank(x, 4);
    const auto size = node.attribute<int64_t>("blocksize");
    requireExtents("blocksize", {size}, 1);
    const Shape& shape = x.shape();
    return {
        x, shape[0], shape[1], shape[2], shape[3], size, node.choice<bool>("mode", {{"DCR", false}, {"CRD", true}})};
}

Outputs depthToSpace(Node& node)
{
    const auto [x, batch, channels, height, width, size, channelsOutermost] = readBlocks(node);
    const int64_t depth = channels / (size * size);
    const Expr blocks = channelsOutermost
                            ? x.reshape({batch, depth, size, size, height, width}).transpose({0, 1, 4, 2, 5, 3})
                            : x.reshape({batch, size, size, depth, height, width}).transpose({0, 3, 4, 1, 5, 2});
    return blocks.reshape({batch, depth, elementCount({height, size}), elementCount({width, size})});
}

Outputs spaceToDepth(Node& node)
{
    const auto [x, batch, channels, height, width, size, channelsOutermost] = readBlocks(node);
    const Expr blocks = x.reshape({batch, channels, height / size, size, width / size, size});
    const Expr deep = channelsOutermost ? blocks.transpose({0, 1, 3, 5, 2, 4}) : blocks.transpose({0, 3, 5, 1, 2, 4});
    return deep.reshape({batch, elementCount({channels, size, size}), height / size, width / size});
}

} // namespace

OperatorTable shapeOperators()
{
    return {
        {"DepthToSpace", {1, depthToSpace}}, {"Expand", {8, expand}},
        {"Flatten", {1, flatten}},           {"Identity", {1, identity, Takes::Sequences}},
        {"Reshape", {5, reshape}},           {"SpaceToDepth", {1, spaceToDepth}},
        {"Squeeze", {1, squeeze}},           {"Tile", {6, tile}},
        {"Transpose", {1, transpose}},       {"Unsqueeze", {1, unsqueeze}},
    };
}

} // namespace xmclrt::import::onnx
