#include "import/onnx/kernel_shape.hpp"
#include "import/onnx/operators.hpp"
#include "import/onnx/window.hpp"
#include "import/operands.hpp"
#include "import/transposed_convolution.hpp"

#include <algorithm>

namespace xmclrt::import::onnx {
namespace {

std::vector<TransposedAxis> readAxes(Node& node, const Expr& x, const Integers& kernel)
{
    const std::size_t rank = kernel.size();
    const Integers strides = readExtents(node, "strides", rank, 1);
    const Integers dilations = readExtents(node, "dilations", rank, 1);
    const Integers pads = readPads(node, rank);
    const Integers outputPadding = readExtents(node, "output_padding", rank, 0);
    const AutoPad autoPad = readAutoPad(node);

    std::optional<Integers> outputShape = node.findAttribute<Integers>("output_shape");
    if (outputShape)
    {
        // Some exporters put the batch and the channels in front.
        if (outputShape->size() == rank + firstSpatialAxis)
            outputShape->erase(outputShape->begin(), outputShape->begin() + firstSpatialAxis);
        requireCount("output_shape", outputShape->size(), rank);
        requireExtents("output_shape", *outputShape, 1);
    }

    std::vector<TransposedAxis> axes;
    for (std::size_t i = 0; i < rank; ++i)
    {
        const int64_t size = x.shape()[firstSpatialAxis + i];
        const int64_t uncropped = (size - 1) * strides[i] + (kernel[i] - 1) * dilations[i] + 1 + outputPadding[i];
        TransposedAxis axis{strides[i], dilations[i], pads[i], uncropped - pads[i] - pads[rank + i]};
        if (outputShape || autoPad == AutoPad::SameUpper || autoPad == AutoPad::SameLower)
        {
            axis.outputSize = outputShape ? (*outputShape)[i] : size * strides[i];
            const int64_t excess = std::max<int64_t>(uncropped - axis.outputSize, 0);
            axis.crop = autoPad == AutoPad::SameUpper ? excess / 2 : excess - excess / 2;
        }
        axes.push_back(axis);
    }
    return axes;
}

Outputs convTranspose(Node& node)
{
    const Expr x = node.input(0);
    const Expr weights = node.input(1);
    const std::vector<TransposedAxis> axes = readAxes(node, x, readKernelShape(node, x, weights));
    return transposedConvolution(x, weights, node.findInput(2), axes, node.integer("group", 1));
}

} // namespace

OperatorTable transposedConvolutionOperators()
{
    return {{"ConvTranspose", {1, convTranspose}}};
}

} // namespace xmclrt::import::onnx
