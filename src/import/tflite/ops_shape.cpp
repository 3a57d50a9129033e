// Operators that rearrange, join, repeat or pad whole tensors.
#include "import/parts.hpp"
#include "import/rearrangements.hpp"
#include "import/tflite/operators.hpp"

namespace xmclrt::import::tflite {
namespace {

Shape readNewShape(Node& node)
{
    if (const std::optional<Expr> given = node.findParameter(1); given && given->rank() == 1)
        return node.integers(1);
    // Older converters write a scalar's shape as a single zero.
    const Shape shape = toIntegers(node.options<schema::ReshapeOptions>().new_shape());
    return shape == Shape{0} ? Shape{} : shape;
}

Outputs reshape(Node& node)
{
    return reshapeWithOpenSize(node.input(0), readNewShape(node));
}

Outputs squeeze(Node& node)
{
    const auto* options = node.findOptions<schema::SqueezeOptions>();
    return import::squeeze(node.input(0), toIntegers(options != nullptr ? options->axes() : nullptr));
}

Outputs expandDims(Node& node)
{
    return withNewAxis(node.input(0), node.integer(1));
}

Outputs transpose(Node& node)
{
    const Expr x = node.input(0);
    return x.transpose(resolveAxes(node.integers(1), x.rank()));
}

Outputs concatenation(Node& node)
{
    const auto& options = node.options<schema::ConcatenationOptions>();
    const std::vector<Expr> parts = node.inputs();
    if (options.fused_activation() != schema::Activation::NONE)
        fail(ErrorCode::Unsupported, "a fused activation is not supported");
    return concat(parts, node.axis(options.axis(), parts.front()));
}

Outputs pack(Node& node)
{
    return stack(node.inputs(), node.options<schema::PackOptions>().axis());
}

Outputs reverse(Node& node)
{
    Expr x = node.input(0);
    for (const int axis : resolveAxes(node.integers(1), x.rank()))
        x = reversed(x, axis);
    return x;
}

Outputs broadcastTo(Node& node)
{
    return node.input(0).broadcast(node.integers(1));
}

Outputs tile(Node& node)
{
    return import::tile(node.input(0), node.integers(1));
}

ir::Pad readPad(Node& node, const Expr& x)
{
    const Integers amounts = node.integers(1, 2 * x.shape().size());
    requireExtents("paddings", amounts, 0);
    ir::Pad pad{Integers(x.rank()), Integers(x.rank())};
    auto amount = amounts.begin();
    for (int fileAxis = 0; fileAxis < x.rank(); ++fileAxis)
    {
        pad.before[node.axis(fileAxis, x)] = *amount++;
        pad.after[node.axis(fileAxis, x)] = *amount++;
    }
    return pad;
}

Outputs constantPad(Node& node)
{
    const Expr x = node.input(0);
    ir::Pad pad = readPad(node, x);
    if (node.hasInput(2))
        pad.fill = node.number(2);
    return x.pad(pad);
}

/// Mirrors with the edge repeated.
Expr symmetricPad(Expr x, const ir::Pad& pad)
{
    for (int axis = 0; axis < x.rank(); ++axis)
    {
        const Expr front = x.slice(axis, pad.before[axis] - 1, pad.before[axis], -1);
        x = concat({front, x, x.slice(axis, x.shape()[axis] - 1, pad.after[axis], -1)}, axis);
    }
    return x;
}

Outputs mirrorPad(Node& node)
{
    const Expr x = node.input(0);
    ir::Pad pad = readPad(node, x);
    pad.mode = ir::Pad::Mode::Reflect;
    const schema::MirrorMode mode = node.options<schema::MirrorPadOptions>().mode();
    switch (mode)
    {
    case schema::MirrorMode::REFLECT: return x.pad(pad);
    case schema::MirrorMode::SYMMETRIC: return symmetricPad(x, pad);
    }
    fail(ErrorCode::Unsupported, "mode {} is not supported", static_cast<int>(mode));
}

template <typename Options>
int64_t readBlockSize(Node& node)
{
    requireRank(node.input(0), imageRank);
    const int64_t block = node.options<Options>().block_size();
    requireExtents("block_size", {block}, 1);
    return block;
}

Outputs depthToSpace(Node& node)
{
    const int64_t block = readBlockSize<schema::DepthToSpaceOptions>(node);
    const Expr x = node.input(0);
    const Shape& in = x.shape();
    const int64_t channels = in[3] / block / block;
    const Expr blocks = x.reshape({in[0], in[1], in[2], block, block, channels});
    return blocks.transpose({0, 1, 3, 2, 4, 5}).reshape({in[0], in[1] * block, in[2] * block, channels});
}

Outputs spaceToDepth(Node& node)
{
    const int64_t block = readBlockSize<schema::SpaceToDepthOptions>(node);
    const Expr x = node.input(0);
    const Shape& in = x.shape();
    const Expr blocks = x.reshape({in[0], in[1] / block, block, in[2] / block, block, in[3]});
    const int64_t channels = elementCount({block, block, in[3]});
    return blocks.transpose({0, 1, 3, 2, 4, 5}).reshape({in[0], in[1] / block, in[2] / block, channels});
}

/// With its inverse below, this is how older converters write a dilated convolution.
Outputs spaceToBatch(Node& node)
{
    const Expr x = node.input(0);
    requireRank(x, imageRank);
    const Integers block = node.integers(1, 2);
    const Integers pads = node.integers(2, 4);
    requireExtents("block_shape", block, 1);
    const Expr padded = x.pad({{0, pads[0], pads[2], 0}, {0, pads[1], pads[3], 0}});
    const Shape& in = padded.shape();
    const int64_t height = in[1] / block[0];
    const int64_t width = in[2] / block[1];
    const Expr blocks = padded.reshape({in[0], height, block[0], width, block[1], in[3]});
    return blocks.transpose({2, 4, 0, 1, 3, 5})
        .reshape({elementCount({block[0], block[1], in[0]}), height, width, in[3]});
}

Outputs batchToSpace(Node& node)
{
    const Expr x = node.input(0);
    requireRank(x, imageRank);
    const Integers block = node.integers(1, 2);
    const Integers crops = node.integers(2, 4);
    requireExtents("block_shape", block, 1);
    const Shape& in = x.shape();
    const Shape out{in[0] / block[0] / block[1], in[1] * block[0], in[2] * block[1], in[3]};
    const Expr y =
        x.reshape({block[0], block[1], out[0], in[1], in[2], in[3]}).transpose({2, 3, 0, 4, 1, 5}).reshape(out);
    return y.slice(1, crops[0], out[1] - crops[0] - crops[1]).slice(2, crops[2], out[2] - crops[2] - crops[3]);
}

} // namespace

OperatorTable shapeOperators()
{
    constexpr bool onlyCopies = true;
    return {
        {"BATCH_TO_SPACE_ND", {Works::AsInFile, batchToSpace, onlyCopies}},
        {"BROADCAST_TO", {Works::AsInFile, broadcastTo, onlyCopies}},
        {"CONCATENATION", {Works::InEither, concatenation, onlyCopies}},
        {"DEPTH_TO_SPACE", {Works::AsInFile, depthToSpace, onlyCopies}},
        {"EXPAND_DIMS", {Works::AsInFile, expandDims, onlyCopies}},
        {"MIRROR_PAD", {Works::InEither, mirrorPad, onlyCopies}},
        {"PACK", {Works::AsInFile, pack, onlyCopies}},
        {"PAD", {Works::InEither, constantPad, onlyCopies}},
        {"PADV2", {Works::InEither, constantPad, onlyCopies}},
        {"RESHAPE", {Works::AsInFile, reshape, onlyCopies}},
        {"REVERSE_V2", {Works::AsInFile, reverse, onlyCopies}},
        {"SPACE_TO_BATCH_ND", {Works::AsInFile, spaceToBatch, onlyCopies}},
        {"SPACE_TO_DEPTH", {Works::AsInFile, spaceToDepth, onlyCopies}},
        {"SQUEEZE", {Works::AsInFile, squeeze, onlyCopies}},
        {"TILE", {Works::AsInFile, tile, onlyCopies}},
        {"TRANSPOSE", {Works::AsInFile, transpose, onlyCopies}},
    };
}

} // namespace xmclrt::import::tflite
