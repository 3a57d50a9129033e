// Primitives whose result along one axis depends on order. One item walks each line along that axis.
#include "kernels/items.hpp"
#include "kernels/selectors.hpp"
#include "kernels/spelling.hpp"

#include <fmt/core.h>

namespace xmclrt::kernels {
namespace {

using namespace ir;

KernelWriter startLineKernel(const Job& job, int axis)
{
    KernelWriter writer(job, {orderWithInnermost(job.step.output.type.rank(), axis)});
    writer.operand("input", job.step.inputs[0], job.step.inputs[0].addressing.strides);
    return writer;
}

Launch describeScan(const Job& job)
{
    const Scan& scan = *job.as<Scan>();
    KernelWriter writer = startLineKernel(job, scan.axis);
    writer.define("COMBINE(a, b)", combination(scan.kind, writer.resultType()));
    return finishForItems(writer, {"common/scan.cl"}, {writer.rows(), 1, writer.columns()});
}

Launch describeScatter(const Job& job)
{
    const Scatter& scatter = *job.as<Scatter>();
    const Operand& indices = job.step.inputs[1];
    KernelWriter writer = startLineKernel(job, scatter.axis);
    writer.operand("indices", indices, indices.addressing.strides);
    writer.operand("updates", job.step.inputs[2], job.step.inputs[2].addressing.strides);
    writer.allowReadingOutput();
    writer.size("UPDATES", indices.type.shape[scatter.axis]);
    writer.define("COMBINE(a, b)", scatter.combine ? combination(*scatter.combine, writer.resultType()) : "(b)");

    // The indices may cover only a corner of the data.
    std::string hasUpdates = "true";
    for (int axis = 0; axis < indices.type.rank(); ++axis)
        if (axis != scatter.axis && indices.type.shape[axis] < job.outputShape()[axis])
        {
            const std::string number = std::to_string(axis);
            writer.coordinate("coordinate_" + number, axis);
            writer.size("CORNER_" + number, indices.type.shape[axis]);
            hasUpdates += fmt::format(" && coordinate_{0}(row, 0) < CORNER_{0}", axis);
        }
    writer.define("has_updates(row)", "(" + hasUpdates + ")");
    return finishForItems(writer, {"common/scatter.cl"}, {writer.rows(), 1, writer.columns()});
}

Launch describeTopK(const Job& job)
{
    const TopK& topK = *job.as<TopK>();
    const TensorType& input = job.step.inputs[0].type;
    KernelWriter writer = startLineKernel(job, topK.axis);
    writer.allowReadingOutput();
    writer.size("LENGTH", input.shape[topK.axis]);
    writer.constant("WANTS_LARGEST", static_cast<int>(topK.largest));
    writer.define("KEY", computedType(input.dtype));
    return finishForItems(writer, {"common/top_k.cl"}, {writer.rows(), 1, input.shape[topK.axis]});
}

} // namespace

Candidates selectSerial(const Job& job)
{
    if (job.as<Scan>() != nullptr)
        return {{"scan", [job] { return describeScan(job); }}};
    if (job.as<Scatter>() != nullptr)
        return {{"scatter", [job] { return describeScatter(job); }}};
    if (job.as<TopK>() != nullptr)
        return {{"top-k", [job] { return describeTopK(job); }}};
    return {};
}

} // namespace xmclrt::kernels
