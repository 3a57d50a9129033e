// MediaPipe's pooling that remembers where in its window each maximum lay, and the operator that puts values back
// there.
#include "import/formulas.hpp"
#include "import/tflite/operators.hpp"

namespace xmclrt::import::tflite {
namespace {

struct Block
{
    int64_t height;
    int64_t width;
};

Block readBlock(Node& node)
{
    // Two or four fields of working memory follow these. Windows that tile an image have no padding.
    enum Field
    {
        Padding,
        StrideAcross,
        StrideDown,
        Width,
        Height,
        Activation,
        Count
    };
    const Integers options = node.customIntegers(Count, Count + 4);
    requireExtents("the window's size", {options[Height], options[Width]}, 1);
    if (options[StrideAcross] != options[Width] || options[StrideDown] != options[Height] || options[Activation] != 0)
        fail(ErrorCode::Unsupported, "an activation, or a stride other than the window's size, is not supported");
    requireRank(node.input(0), imageRank);
    return {options[Height], options[Width]};
}

Outputs poolWithPlaces(Node& node)
{
    const auto [height, width] = readBlock(node);
    const Expr x = node.input(0);
    const Shape& in = x.shape();
    if (in[1] % height != 0 || in[2] % width != 0)
        fail(ErrorCode::Unsupported, "a window that does not divide an image of shape {} is not supported",
             toString(in));
    requireCount("outputs", node.outputCount(), 2);
    const Shape out{in[0], in[1] / height, in[2] / width, in[3]};
    const Expr windows = x.reshape({out[0], out[1], height, out[2], width, out[3]})
                             .transpose({0, 1, 3, 2, 4, 5})
                             .reshape({out[0], out[1], out[2], height * width, out[3]});
    const Expr maxima = windows.reduce(ir::Reduce::Kind::Max, {3}).reshape(out);
    return std::vector{maxima, windows.topK(3, 1, true).cast(node.output(1).type.dtype).reshape(out)};
}

Outputs unpool(Node& node)
{
    const auto [height, width] = readBlock(node);
    const Expr x = node.input(0);
    const Shape& in = x.shape();
    const Shape spread{in[0], in[1], 1, in[2], 1, in[3]};
    const Expr everyPlace = countUpTo(x.builder(), height * width).reshape({height, 1, width, 1});
    const Expr isChosen = node.input(1).cast(DType::I32).reshape(spread).apply(ir::Op::Equal, everyPlace);
    return select(isChosen, x.reshape(spread), x.scalar(0)).reshape({in[0], in[1] * height, in[2] * width, in[3]});
}

} // namespace

OperatorTable unpoolingOperators()
{
    return {
        {"MaxPoolingWithArgmax2D", {Works::AsInFile, poolWithPlaces}},
        {"MaxUnpooling2D", {Works::AsInFile, unpool}},
    };
}

} // namespace xmclrt::import::tflite
