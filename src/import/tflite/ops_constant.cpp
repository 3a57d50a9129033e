// Operators that work on shapes, or fill a tensor of a given shape.
#include "import/formulas.hpp"
#include "import/positions.hpp"
#include "import/tflite/operators.hpp"

#include <cmath>

namespace xmclrt::import::tflite {
namespace {

Expr shapeAsTensor(Node& node, const Shape& sizes)
{
    return integerConstant(node.input(0).builder(), {static_cast<int64_t>(sizes.size())}, sizes)
        .cast(node.output().type.dtype);
}

Outputs shapeOf(Node& node)
{
    return shapeAsTensor(node, node.input(0).shape());
}

Outputs rankOf(Node& node)
{
    return shapeAsTensor(node, {node.input(0).rank()}).reshape({});
}

Outputs broadcastShapes(Node& node)
{
    const Shape first = node.integers(0);
    return shapeAsTensor(node, ir::broadcastShapes(first, node.integers(1)));
}

Outputs fill(Node& node)
{
    const Shape shape = node.integers(0);
    return node.input(1).reshape({}).broadcast(shape);
}

Outputs zerosLike(Node& node)
{
    const Expr x = node.input(0);
    return x.scalar(0).broadcast(x.shape());
}

Outputs range(Node& node)
{
    const Expr start = node.input(0).reshape({});
    const double first = node.number(0);
    const double distance = node.number(1) - first;
    const double step = node.number(2);
    // TFLite counts floats in single precision, which can give one element fewer.
    const double count =
        std::ceil(isFloat(start.dtype()) ? static_cast<float>(distance) / static_cast<float>(step) : distance / step);
    if (!(count >= 0 && count <= INT32_MAX))
        fail(ErrorCode::BadModel, "there is no range from {} to {} in steps of {}", first, first + distance, step);
    return countUpTo(start.builder(), static_cast<int64_t>(count)).cast(start.dtype()) * step + start;
}

} // namespace

OperatorTable constantOperators()
{
    return {
        {"BROADCAST_ARGS", {Works::AsInFile, broadcastShapes}},
        {"FILL", {Works::AsInFile, fill, /*onlyCopies=*/true}},
        {"RANGE", {Works::AsInFile, range}},
        {"RANK", {Works::AsInFile, rankOf}},
        {"SHAPE", {Works::AsInFile, shapeOf}},
        {"ZEROS_LIKE", {Works::AsInFile, zerosLike}},
    };
}

} // namespace xmclrt::import::tflite
