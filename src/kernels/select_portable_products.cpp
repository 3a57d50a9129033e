// Convolutions and matrix products of any rank, type and layout, with weights that need not be constant.
#include "kernels/items.hpp"
#include "kernels/layer.hpp"
#include "kernels/selectors.hpp"

#include <fmt/core.h>

namespace xmclrt::kernels {
namespace {

using namespace ir;

Launch describeConvolution(const Job& job)
{
    const Convolution& convolution = *job.as<Convolution>();
    const Operand& input = job.step.inputs[0];
    const Operand& weights = job.step.inputs[1];
    const int rank = input.type.rank();

    KernelWriter writer(job, {orderWithInnermost(rank, 1), 1, true});
    writer.array("input", input);
    writer.array("weights", weights);
    writer.coordinate("coordinate_0", 0);
    writer.constant("RANK", rank);
    writer.constant("GROUP_CHANNELS", weights.type.shape[1]);
    writer.constant("GROUP_COLUMNS", writer.columns() / convolution.groups);
    for (int axis = 2; axis < rank; ++axis)
    {
        const WindowAxis& window = convolution.window[axis - 2];
        writer.coordinate(fmt::format("coordinate_{}", axis), axis);
        writer.size(fmt::format("LENGTH_{}", axis), input.type.shape[axis]);
        writer.constant(fmt::format("TAPS_{}", axis), window.size);
        writer.constant(fmt::format("STEP_{}", axis), window.stride);
        writer.constant(fmt::format("DILATION_{}", axis), window.dilation);
        writer.size(fmt::format("PAD_{}", axis), window.padBefore);
    }
    return finishForItems(writer, {"common/convolution.cl"},
                          {writer.rows(), writer.columns(), weights.type.elements() / writer.columns()});
}

Launch describeMatMul(const Job& job, const Matrix& matrix, int64_t strip)
{
    KernelWriter writer = startProductKernel(job, matrix);
    writer.constant("STRIP", strip);
    const int64_t depth = job.step.inputs[0].type.shape.back();
    const int64_t matrixRows = *(job.outputShape().end() - 2);
    const int64_t strips = writer.rows() / matrixRows * divideUp(matrixRows, strip);
    return finishForItems(writer, {"common/matmul.cl"}, {strips, writer.columns(), depth * strip});
}

} // namespace

Candidates selectPortableConvolution(const Job& job)
{
    if (job.as<Convolution>() == nullptr || job.step.depthParts > 1)
        return {};
    return {{"convolution", [job] { return describeConvolution(job); }}};
}

Candidates selectPortableMatMul(const Job& job)
{
    if (job.as<MatMul>() == nullptr || job.step.depthParts > 1)
        return {};
    const int rank = job.step.output.type.rank();
    const Matrix matrix{orderWithInnermost(rank, rank - 1), lanesFor(job.target, job.outputShape().back())};
    Candidates candidates = wideAndScalar(
        "matmul", job, matrix, [](const Job& same, const Matrix& shape) { return describeMatMul(same, shape, 1); });

    // A CPU needs several sums in flight; a GPU needs work-items first.
    const bool isCpu = job.target.device.isCpu;
    const int64_t strip = isCpu ? 8 : 4;
    if (job.outputShape()[rank - 2] >= strip)
        candidates.insert(
            candidates.begin() + (isCpu ? 0 : candidates.size() - 1),
            {fmt::format("matmul {}x{}", strip, matrix.lanes), [=] { return describeMatMul(job, matrix, strip); }});
    return candidates;
}

} // namespace xmclrt::kernels
