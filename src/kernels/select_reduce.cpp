// Reductions and softmax. On a GPU, a team of work-items can share one long run of elements.
#include "kernels/items.hpp"
#include "kernels/selectors.hpp"
#include "kernels/spelling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace xmclrt::kernels {
namespace {

using namespace ir;
using Describe = Launch (*)(const Job& job, const Matrix& matrix, int teamSize);

/// Teams grow until the device is full or their members have little left to do. Few sizes means few programs.
int teamSizeFor(const DeviceTraits& device, int64_t items, int64_t length)
{
    constexpr int64_t workItemsPerUnit = 1024;
    int teamSize = 1;
    for (const int size : {8, 32, 256})
        if (!device.isCpu && items * teamSize < device.computeUnits * workItemsPerUnit && length >= int64_t{2} * size)
            teamSize = groupSizeFor(device, size);
    return teamSize;
}

Candidates teamsAndPortable(const std::string& name, const Job& job, Matrix matrix, int teamSize, Describe describe)
{
    Candidates candidates;
    if (matrix.lanes > 1 || teamSize > 1)
        candidates.push_back({fmt::format("{} x{} team {}", name, matrix.lanes, teamSize),
                              [=] { return describe(job, matrix, teamSize); }});
    matrix.lanes = 1;
    candidates.push_back({name, [=] { return describe(job, matrix, 1); }});
    return candidates;
}

int64_t reducedLength(const Job& job)
{
    return job.step.inputs[0].type.elements() / job.step.output.type.elements();
}

/// An infinity becomes an integer type's extreme.
double neutralElement(Reduce::Kind kind, DType dtype)
{
    switch (kind)
    {
    case Reduce::Kind::Product: return 1;
    case Reduce::Kind::Min: return HUGE_VAL;
    case Reduce::Kind::Max: return dtype == DType::Bool ? 0 : -HUGE_VAL;
    default: return 0;
    }
}

Launch describeReduce(const Job& job, const Matrix& matrix, int teamSize)
{
    const Reduce& reduce = *job.as<Reduce>();
    const Operand& input = job.step.inputs[0];
    Shape reducedShape;
    Strides reducedStrides;
    for (const int axis : memoryOrder(input.type.shape, input.addressing.strides))
        if (std::count(reduce.axes.begin(), reduce.axes.end(), axis) > 0)
        {
            reducedShape.push_back(input.type.shape[axis]);
            reducedStrides.push_back(input.addressing.strides[axis]);
        }

    KernelWriter writer(job, matrix);
    writer.operand("input", input, input.addressing.strides);
    writer.offsets("reduced_offset", reducedShape, reducedStrides);
    writer.size("LENGTH", reducedLength(job));
    const DType dtype = input.type.dtype;
    writer.define("COMBINE(a, b)", "(" + combination(reduce.kind, dtype) + ")");
    writer.define("NEUTRAL", literal(neutralElement(reduce.kind, dtype), dtype));
    writer.constant("IS_MEAN", static_cast<int>(reduce.kind == Reduce::Kind::Mean));
    return finishForItems(writer, {"common/team.cl", "common/reduce.cl"},
                          {writer.rows(), writer.columns(), reducedLength(job), teamSize});
}

Launch describeSoftmax(const Job& job, const Matrix& matrix, int teamSize)
{
    KernelWriter writer(job, matrix);
    writer.operand("input", job.step.inputs[0], job.step.inputs[0].addressing.strides);
    return finishForItems(writer, {"common/team.cl", "common/softmax.cl"},
                          {writer.rows(), 1, writer.columns(), teamSize});
}

} // namespace

Candidates selectReduce(const Job& job)
{
    if (job.as<Reduce>() == nullptr)
        return {};
    Matrix matrix = matrixInMemoryOrder(job);
    if (!isContiguous(job.step.inputs[0], matrix.columnAxis()))
        matrix.lanes = 1;
    const int teamSize =
        teamSizeFor(job.target.device, job.step.output.type.elements() / matrix.lanes, reducedLength(job));
    return teamsAndPortable("reduce", job, matrix, teamSize, describeReduce);
}

Candidates selectSoftmax(const Job& job)
{
    const auto* softmax = job.as<Softmax>();
    if (softmax == nullptr)
        return {};
    const TensorType& type = job.step.output.type;
    const int64_t length = type.shape[softmax->axis];
    const Matrix matrix{orderWithInnermost(type.rank(), softmax->axis), lanesFor(job.target, length)};
    const int teamSize = teamSizeFor(job.target.device, type.elements() / length, length / matrix.lanes);
    return teamsAndPortable("softmax", job, matrix, teamSize, describeSoftmax);
}

} // namespace xmclrt::kernels
