#include "import/quantization.hpp"

#include "import/operands.hpp"
#include "import/zeros.hpp"
#include "ir/addressing.hpp"

#include <algorithm>

namespace xmclrt::import {
namespace {

Expr saturate(const Expr& x, DType dtype)
{
    switch (dtype)
    {
    case DType::I8: return clamp(x, INT8_MIN, INT8_MAX).cast(dtype);
    case DType::U8: return clamp(x, 0, UINT8_MAX).cast(dtype);
    case DType::I16: return clamp(x, INT16_MIN, INT16_MAX).cast(dtype);
    case DType::U16: return clamp(x, 0, UINT16_MAX).cast(dtype);
    default: fail(ErrorCode::Unsupported, "quantising to {} is not supported", toString(dtype));
    }
}

} // namespace

Expr alongAxis(const Expr& parameter, const Expr& x, int64_t axis)
{
    if (elementCount(parameter.shape()) == 1)
        return parameter.reshape({});
    const int resolved = resolveAxis(axis, x.rank());
    if (parameter.shape() != Shape{x.shape()[resolved]})
        fail(ErrorCode::BadModel, "quantisation parameters of shape {} do not fit axis {} of a {} tensor",
             toString(parameter.shape()), axis, toString(x.shape()));
    Shape shape(x.rank() - resolved, 1);
    shape.front() = x.shape()[resolved];
    return parameter.reshape(shape);
}

Expr centered(const Expr& x, const Expr& zeroPoint)
{
    if (isFloat(x.dtype()) || zeroPoint.dtype() != x.dtype())
        fail(ErrorCode::BadModel, "a quantised tensor and its zero point must have one integer type, not {} and {}",
             toString(x.dtype()), toString(zeroPoint.dtype()));
    requireBroadcastsTo(zeroPoint, x.shape());
    return x.cast(DType::F32) - zeroPoint.cast(DType::F32);
}

Expr Quantization::dequantize(const Expr& x) const
{
    requireBroadcastsTo(scale, x.shape());
    return centered(x, zeroPoint) * scale.cast(DType::F32);
}

Expr Quantization::quantize(const Expr& x) const
{
    requireBroadcastsTo(scale, x.shape());
    requireBroadcastsTo(zeroPoint, x.shape());
    const Expr steps = (x.cast(scale.dtype()) / scale).apply(ir::Op::Round);
    return saturate(steps.cast(DType::F32) + zeroPoint.cast(DType::F32), zeroPoint.dtype());
}

Quantization Quantization::along(const Expr& x, int64_t axis) const
{
    return {alongAxis(scale, x, axis), alongAxis(zeroPoint, x, axis)};
}

Quantization coveringQuantization(const Expr& x)
{
    const std::vector<int> axes = axesFrom(0, x.rank());
    const Expr lowest = x.reduce(ir::Reduce::Kind::Min, axes).apply(ir::Op::Min, 0).reshape({});
    const Expr highest = x.reduce(ir::Reduce::Kind::Max, axes).apply(ir::Op::Max, 0).reshape({});
    const Expr scale = select(lowest < highest, (highest - lowest) / UINT8_MAX, x.scalar(1));
    return {scale, saturate((lowest.apply(ir::Op::Neg) / scale).apply(ir::Op::Round), DType::U8)};
}

Expr convertBlocks(Conversion convert, const Expr& x, const Quantization& blocks, int axis, int64_t blockSize)
{
    const int64_t length = x.shape()[axis];
    blockSize = std::min(blockSize, std::max<int64_t>(length, 1));
    const int64_t count = ir::divideUp(length, blockSize);
    const auto shapeWith = [&](const Shape& replacement) {
        Shape shape = x.shape();
        shape.insert(shape.erase(shape.begin() + axis), replacement.begin(), replacement.end());
        return shape;
    };
    const auto perBlock = [&](const Expr& parameter) {
        if (elementCount(parameter.shape()) == 1)
            return parameter.reshape({});
        if (parameter.shape() != shapeWith({count}))
            fail(ErrorCode::BadModel, "blocks of {} take quantisation parameters of shape {}, not {}", blockSize,
                 toString(shapeWith({count})), toString(parameter.shape()));
        return parameter.reshape(shapeWith({count, 1}));
    };

    // Each block becomes an axis: repeating the parameters instead would keep weights from being folded.
    const Expr split = extendWithZeros(x, axis, count * blockSize).reshape(shapeWith({count, blockSize}));
    const Quantization parameters{perBlock(blocks.scale), perBlock(blocks.zeroPoint)};
    return (parameters.*convert)(split).reshape(shapeWith({count * blockSize})).slice(axis, 0, length);
}

} // namespace xmclrt::import
