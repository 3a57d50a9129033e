// Reductions, softmax and normalisation. On a GPU, a team of work-items can share one long run of elements.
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
    constexpr int64_t workItemsPerUnit = 512;
    int teamSize = 1;
    for (const int size : {8, 32, 256})
        if (!device.isCpu && items * teamSize < device.computeUnits * workItemsPerUnit &&
            length > (size > 32 ? 512 : std::max(8 * teamSize, 2 * size)))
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

Launch finishForTeams(KernelWriter& writer, std::vector<std::string> templates, const Items& items)
{
    constexpr int warpSize = 32;
    const bool staysInWarp = writer.target().device.hasTensorCores && items.teamSize <= warpSize &&
                             computedType(writer.resultType()) == "float";
    templates.insert(templates.begin(), staysInWarp ? "nvidia/team.cl" : "common/team.cl");
    if (staysInWarp)
        templates.insert(templates.begin(), "nvidia/ptx.cl");
    return finishForItems(writer, std::move(templates), items);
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
    return finishForTeams(writer, {"common/reduce.cl"},
                          {writer.rows(), writer.columns(), reducedLength(job), teamSize});
}

Launch describeSoftmax(const Job& job, const Matrix& matrix, int teamSize)
{
    KernelWriter writer(job, matrix);
    writer.operand("input", job.step.inputs[0], job.step.inputs[0].addressing.strides);
    return finishForTeams(writer, {"common/rows.cl", "common/softmax.cl"},
                          {writer.rows(), 1, writer.columns(), teamSize});
}

Launch describeNormalize(const Job& job, const Matrix& matrix, int teamSize)
{
    KernelWriter writer(job, matrix);
    writer.operand("input", job.step.inputs[0], job.step.inputs[0].addressing.strides);
    writer.constant("IS_CENTRED", static_cast<int>(job.as<Normalize>()->isCentred));
    writer.define("EPSILON", literal(job.as<Normalize>()->epsilon, DType::F32));
    return finishForTeams(writer, {"common/rows.cl", "common/normalize.cl"},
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
    // With few outputs, a GPU has work-items to spare, and narrow vectors leave each less to do.
    if (job.target.pinsSizes && !job.target.device.isCpu &&
        job.step.output.type.elements() <= int64_t{16} * job.target.device.computeUnits)
        matrix.lanes = std::min(matrix.lanes, reducedLength(job) > 512 ? 4 : 2);
    int teamSize = teamSizeFor(job.target.device, job.step.output.type.elements() / matrix.lanes, reducedLength(job));
    // Where each output has a run of its own in memory, neighbours on a GPU should read the same run.
    if (!job.target.device.isCpu && !isContiguous(job.step.inputs[0], matrix.columnAxis()) && reducedLength(job) >= 16)
        teamSize = std::max(teamSize, groupSizeFor(job.target.device, 8));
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

Candidates selectNormalize(const Job& job)
{
    const auto* normalize = job.as<Normalize>();
    if (normalize == nullptr)
        return {};
    const int64_t length = job.outputShape()[normalize->axis];
    const Matrix matrix{orderWithInnermost(job.step.output.type.rank(), normalize->axis), lanesFor(job.target, length),
                        true};
    // Each member keeps up to three vectors in registers.
    const auto members = static_cast<int>(divideUp(length, 3 * int64_t{matrix.lanes}));
    const int teamSize = job.target.device.isCpu ? 1 : groupSizeFor(job.target.device, std::min(2 * members - 1, 128));
    return teamsAndPortable("normalize", job, matrix, teamSize, describeNormalize);
}

} // namespace xmclrt::kernels
