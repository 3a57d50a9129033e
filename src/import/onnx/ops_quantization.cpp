// Quantised operators. A layer dequantises its operands, works in float32, and quantises the result.
#include "import/formulas.hpp"
#include "import/integer_products.hpp"
#include "import/onnx/fused_attention.hpp"
#include "import/onnx/kernel_shape.hpp"
#include "import/onnx/operators.hpp"
#include "import/onnx/type_attribute.hpp"
#include "import/operands.hpp"
#include "import/quantization.hpp"
#include "import/rearrangements.hpp"
#include "ir/addressing.hpp"

#include <climits>

namespace xmclrt::import::onnx {
namespace {

Expr readZeroPoint(Node& node, int index, DType fallback)
{
    const std::optional<Expr> given = node.findInput(index);
    return given ? *given : node.expr(node.builder().scalar(0, fallback));
}

/// The scale is input `index`, and the zero point follows it.
Quantization readQuantization(Node& node, int index, DType fallback)
{
    return {node.input(index), readZeroPoint(node, index + 1, fallback)};
}

Quantization readPerTensor(Node& node, int index, DType fallback)
{
    const Quantization given = readQuantization(node, index, fallback);
    return {given.scale.reshape({}).cast(DType::F32), given.zeroPoint.reshape({})};
}

/// Input `index`, which its scale and zero point follow.
Expr dequantizedInput(Node& node, int index)
{
    const Expr x = node.input(index);
    return readPerTensor(node, index + 1, x.dtype()).dequantize(x);
}

Expr quantizedOutput(Node& node, int scaleIndex, const Expr& y)
{
    return readPerTensor(node, scaleIndex, node.input(0).dtype()).quantize(y);
}

std::optional<DType> findTypeAttribute(Node& node, const std::string& name)
{
    constexpr int64_t undefined = 0;
    return node.integer(name, undefined) == undefined ? std::nullopt : std::optional(typeAttribute(node, name));
}

Expr convertInput(Node& node, Conversion convert, const Quantization& parameters)
{
    const Expr x = node.input(0);
    const int64_t axis = node.integer("axis", 1);
    const int64_t blockSize = node.integer("block_size", 0);
    requireExtents("block_size", {blockSize}, 0);
    // OpenCV's quantiser gives a block size even where one scale serves the whole tensor.
    if (blockSize == 0 || elementCount(parameters.scale.shape()) == 1)
        return (parameters.along(x, axis).*convert)(x);
    return convertBlocks(convert, x, parameters, resolveAxis(axis, x.rank()), blockSize);
}

Outputs quantizeLinear(Node& node)
{
    // It applies only to the 8-bit floats.
    node.ignore("saturate");
    const std::optional<DType> dtype = findTypeAttribute(node, "output_dtype");
    const auto [scale, zeroPoint] = readQuantization(node, 1, dtype.value_or(DType::U8));
    if (dtype && zeroPoint.dtype() != *dtype)
        fail(ErrorCode::BadModel, "'output_dtype' is {}, but the zero point is {}", toString(*dtype),
             toString(zeroPoint.dtype()));
    const DType precision = findTypeAttribute(node, "precision").value_or(scale.dtype());
    return convertInput(node, &Quantization::quantize, {scale.cast(precision), zeroPoint});
}

Outputs dequantizeLinear(Node& node)
{
    const Quantization parameters = readQuantization(node, 1, node.input(0).dtype());
    const DType dtype = findTypeAttribute(node, "output_dtype").value_or(parameters.scale.dtype());
    return convertInput(node, &Quantization::dequantize, parameters).cast(dtype);
}

Outputs dynamicQuantizeLinear(Node& node)
{
    const Expr x = node.input(0);
    const Quantization covering = coveringQuantization(x);
    return std::vector{covering.quantize(x), covering.scale, covering.zeroPoint};
}

Outputs quantizedConvolution(Node& node)
{
    const Expr x = dequantizedInput(node, 0);
    const Expr stored = node.input(3);
    const Quantization filters = readQuantization(node, 4, stored.dtype());
    const Expr weights = filters.along(stored, 0).dequantize(stored);
    Expr y = x.convolve(weights, readConvolution(node, x, weights));
    if (const std::optional<Expr> bias = node.findInput(8))
        y = y + perChannel(bias->cast(DType::F32) * (node.input(1) * filters.scale), y);
    return quantizedOutput(node, 6, y);
}

Expr eightBitInput(Node& node, int index)
{
    const Expr x = node.input(index);
    if (x.dtype() != DType::I8 && x.dtype() != DType::U8)
        fail(ErrorCode::BadModel, "input {} must be int8 or uint8, not {}", index, toString(x.dtype()));
    return x;
}

Outputs convInteger(Node& node)
{
    const Expr x = eightBitInput(node, 0);
    const Expr weights = eightBitInput(node, 1);
    const ir::Convolution convolution = readConvolution(node, x, weights);
    return integerConvolution(centered(x, readZeroPoint(node, 2, x.dtype()).reshape({})),
                              centered(weights, alongAxis(readZeroPoint(node, 3, weights.dtype()), weights, 0)),
                              convolution);
}

/// A list of parameters has one for each row of a left matrix, or each column of a right one. Any other shape of them
/// broadcasts as it is.
enum class Side
{
    Left = -2,
    Right = -1
};

Expr forMatrix(const Expr& parameter, const Expr& matrix, Side side)
{
    return parameter.rank() == 1 ? alongAxis(parameter, matrix, static_cast<int>(side)) : parameter;
}

Expr dequantizedMatrix(Node& node, Side side, int index, int scaleIndex, int zeroPointIndex)
{
    const Expr matrix = node.input(index);
    const Expr scale = forMatrix(node.input(scaleIndex), matrix, side);
    const Expr zeroPoint = forMatrix(readZeroPoint(node, zeroPointIndex, matrix.dtype()), matrix, side);
    return Quantization{scale, zeroPoint}.dequantize(matrix);
}

Outputs quantizedMatmul(Node& node)
{
    const Expr left = dequantizedMatrix(node, Side::Left, 0, 1, 2);
    return quantizedOutput(node, 6, left.matmul(dequantizedMatrix(node, Side::Right, 3, 4, 5)));
}

Outputs matmulInteger(Node& node)
{
    const auto operand = [&](int index, Side side) {
        const Expr matrix = eightBitInput(node, index);
        return centered(matrix, forMatrix(readZeroPoint(node, index + 2, matrix.dtype()), matrix, side));
    };
    const Expr left = operand(0, Side::Left);
    return integerMatmul(left, operand(1, Side::Right));
}

Outputs matmulIntegerToFloat(Node& node)
{
    const Expr left = dequantizedMatrix(node, Side::Left, 0, 2, 4);
    const Expr product = left.matmul(dequantizedMatrix(node, Side::Right, 1, 3, 5));
    return withBias(product, node.findInput(6)).cast(node.input(2).dtype());
}

Outputs dynamicQuantizeMatmul(Node& node)
{
    const Expr x = node.input(0);
    const Quantization covering = coveringQuantization(x);
    const Expr left = covering.dequantize(covering.quantize(x));
    return withBias(left.matmul(dequantizedMatrix(node, Side::Right, 1, 2, 3)), node.findInput(4));
}

/// Each byte of `rows` rows holds numbers of `bits` bits, the first in its lowest. Gives `count` for each row.
Expr unpackRows(const Expr& packed, int bits, int64_t rows, int64_t count)
{
    const int64_t perByte = CHAR_BIT / bits;
    const int64_t bytesInRow = ir::divideUp(count, perByte);
    const Expr bytes = packed.reshape({rows, bytesInRow, 1});
    // Broadcasting the bytes instead would keep weights from being folded.
    std::vector<Expr> fields;
    for (int shift = 0; shift < CHAR_BIT; shift += bits)
        fields.push_back((bytes / (1 << shift)).apply(ir::Op::BitAnd, (1 << bits) - 1));
    return concat(fields, 2).reshape({rows, bytesInRow * perByte}).slice(1, 0, count);
}

/// Each column of the right matrix is stored as a row of blocks, each with its own scale and zero point.
Outputs matmulWithPackedWeights(Node& node)
{
    const auto depth = node.attribute<int64_t>("K");
    const auto columns = node.attribute<int64_t>("N");
    const auto blockSize = node.attribute<int64_t>("block_size");
    requireExtents("K, N and block_size", {depth, columns, blockSize}, 1);
    const int64_t givenBits = node.integer("bits", 4);
    if (givenBits != 2 && givenBits != 4 && givenBits != 8)
        fail(ErrorCode::Unsupported, "packing weights in {} bits is not supported", givenBits);
    const auto bits = static_cast<int>(givenBits);
    if (node.flag("weight_prepacked"))
        fail(ErrorCode::Unsupported, "'weight_prepacked' is not supported");
    // It only permits coarser arithmetic.
    node.ignore("accuracy_level");

    const int64_t blocks = ir::divideUp(depth, blockSize);
    const auto perBlock = [&](const Expr& values) { return values.reshape({columns, blocks, 1}).cast(DType::F32); };
    const Expr scales = perBlock(node.input(2));
    Expr zeroPoints = scales.scalar(1 << (bits - 1));
    if (const std::optional<Expr> given = node.findInput(3))
        zeroPoints = perBlock(isFloat(given->dtype()) ? *given : unpackRows(*given, bits, columns, blocks));
    const Expr steps = unpackRows(eightBitInput(node, 1), bits, columns, blocks * blockSize);
    const Expr weights = (steps.reshape({columns, blocks, blockSize}).cast(DType::F32) - zeroPoints) * scales;

    const Expr x = node.input(0);
    const Expr right = transposeMatrices(flattenAt(weights, 1).slice(1, 0, depth));
    return withBias(x.matmul(right.cast(x.dtype())), node.findInput(5));
}

Outputs quantizedAttention(Node& node)
{
    const Expr tokens = dequantizedMatrix(node, Side::Left, 0, 3, 6);
    const Expr product = tokens.matmul(dequantizedMatrix(node, Side::Right, 1, 4, 7));
    return attendToProjection(node, withBias(product, node.input(2)), node.findInput(5)).cast(node.input(2).dtype());
}

Outputs quantizedGemm(Node& node)
{
    const auto oriented = [&](const Expr& matrix, const std::string& flag) {
        requireRank(matrix, 2);
        return node.flag(flag) ? matrix.transpose({1, 0}) : matrix;
    };
    const Expr left = oriented(dequantizedInput(node, 0), "transA");
    const Expr right = oriented(node.input(3), "transB");
    const Quantization columns = readQuantization(node, 4, right.dtype()).along(right, 1);
    std::optional<Expr> bias = node.findInput(6);
    if (bias)
        bias = bias->cast(DType::F32) * (node.input(1) * columns.scale);
    const Expr y = withBias(left.matmul(columns.dequantize(right)), bias) * node.real("alpha", 1);
    return node.findInput(7) ? quantizedOutput(node, 7, y) : y;
}

template <ir::Op op>
Outputs quantizedBinary(Node& node)
{
    const Expr left = dequantizedInput(node, 0);
    return quantizedOutput(node, 6, left.apply(op, dequantizedInput(node, 3)));
}

/// Makes an operator of a function of one float32 tensor.
template <Expr (*function)(Node&, const Expr&)>
Outputs quantizedUnary(Node& node)
{
    return quantizedOutput(node, 3, function(node, dequantizedInput(node, 0)));
}

Expr sigmoid(Node& /*node*/, const Expr& x)
{
    return x.apply(ir::Op::Sigmoid);
}

Expr leakyRelu(Node& node, const Expr& x)
{
    return import::leakyRelu(x, node.real("alpha", 0.01f));
}

Expr softmax(Node& node, const Expr& x)
{
    const int axis = resolveAxis(node.integer("axis", -1), x.rank());
    return node.attribute<int64_t>("opset") < 13 ? flattenAt(x, axis).softmax(1).reshape(x.shape()) : x.softmax(axis);
}

Expr globalAveragePool(Node& node, const Expr& x)
{
    requireRankAtLeast(x, firstSpatialAxis + 1);
    return x.reduce(ir::Reduce::Kind::Mean,
                    node.flag("channels_last") ? axesFrom(1, x.rank() - 1) : axesFrom(firstSpatialAxis, x.rank()));
}

Expr averagePool(Node& node, const Expr& x)
{
    requireRankAtLeast(x, firstSpatialAxis + 1);
    const int channelAxis = node.flag("channels_last") ? x.rank() - 1 : 1;
    const Expr image = moveAxis(x, channelAxis, 1);
    return moveAxis(image.pool(readAveragePool(node, image)), 1, channelAxis);
}

Outputs quantizedWhere(Node& node)
{
    const Expr whereTrue = dequantizedInput(node, 1);
    const Expr chosen = select(node.input(0), whereTrue, dequantizedInput(node, 4));
    return readPerTensor(node, 7, node.input(1).dtype()).quantize(chosen);
}

Outputs quantizedConcat(Node& node)
{
    const Quantization output = readPerTensor(node, 0, node.input(2).dtype());
    std::vector<Expr> parts;
    for (int index = 2; node.findInput(index); index += 3)
        parts.push_back(output.quantize(dequantizedInput(node, index)));
    return concat(parts, resolveAxis(node.attribute<int64_t>("axis"), parts.front().rank()));
}

} // namespace

OperatorTable quantizationOperators()
{
    return {
        {"ConvInteger", {10, convInteger}},
        {"DequantizeLinear", {10, dequantizeLinear}},
        {"DynamicQuantizeLinear", {11, dynamicQuantizeLinear}},
        {"MatMulInteger", {10, matmulInteger}},
        {"QLinearConv", {10, quantizedConvolution}},
        {"QLinearMatMul", {10, quantizedMatmul}},
        {"QuantizeLinear", {10, quantizeLinear}},
        {"com.microsoft.DequantizeLinear", {1, dequantizeLinear}},
        {"com.microsoft.DynamicQuantizeMatMul", {1, dynamicQuantizeMatmul}},
        {"com.microsoft.MatMulIntegerToFloat", {1, matmulIntegerToFloat}},
        {"com.microsoft.MatMulNBits", {1, matmulWithPackedWeights}},
        {"com.microsoft.QAttention", {1, quantizedAttention}},
        {"com.microsoft.QGemm", {1, quantizedGemm}},
        {"com.microsoft.QLinearAdd", {1, quantizedBinary<ir::Op::Add>}},
        {"com.microsoft.QLinearAveragePool", {1, quantizedUnary<averagePool>}},
        {"com.microsoft.QLinearConcat", {1, quantizedConcat}},
        {"com.microsoft.QLinearGlobalAveragePool", {1, quantizedUnary<globalAveragePool>}},
        {"com.microsoft.QLinearLeakyRelu", {1, quantizedUnary<leakyRelu>}},
        {"com.microsoft.QLinearMul", {1, quantizedBinary<ir::Op::Mul>}},
        {"com.microsoft.QLinearSigmoid", {1, quantizedUnary<sigmoid>}},
        {"com.microsoft.QLinearSoftmax", {1, quantizedUnary<softmax>}},
        {"com.microsoft.QLinearWhere", {1, quantizedWhere}},
        {"com.microsoft.QuantizeLinear", {1, quantizeLinear}},
    };
}

} // namespace xmclrt::import::onnx
