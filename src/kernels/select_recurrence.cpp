#include "kernels/items.hpp"
#include "kernels/selectors.hpp"

#include <fmt/core.h>

namespace xmclrt::kernels {
namespace {

using namespace ir;

Launch describe(const Job& job, const Matrix& matrix)
{
    const std::vector<Operand>& inputs = job.step.inputs;
    const Operand& weights = inputs[0];
    const int64_t gates = weights.type.shape[1];
    Shape stepShape = job.outputShape();
    const int64_t parts = *(stepShape.end() - 2);
    const int64_t steps = --*(stepShape.end() - 3);

    KernelWriter writer(job, matrix);
    Strides alongColumns(stepShape.size());
    alongColumns.back() = weights.addressing.strides[2];
    writer.operand("weights", weights, alongColumns);
    writer.constant("UNIT_STRIDE", weights.addressing.strides[0]);
    writer.constant("GATE_STRIDE", weights.addressing.strides[1]);
    writer.operand("first", inputs[1], broadcastStrides(inputs[1], job.outputShape()));
    writer.constant("GATES", gates);
    writer.constant("PARTS", parts);
    writer.size("STEPS", steps);

    std::vector<std::string> cellInputs;
    for (int64_t gate = 0; gate < gates; ++gate)
        cellInputs.push_back(fmt::format("recalled[{}]", gate));
    for (int64_t part = 0; part < parts; ++part)
        cellInputs.push_back(fmt::format("state[{}]", part));
    for (std::size_t i = 2; i < inputs.size(); ++i)
    {
        const std::string name = fmt::format("given{}", i);
        writer.operand(name, inputs[i], broadcastStrides(inputs[i], stepShape));
        cellInputs.push_back(fmt::format("load_{0}({0}_at(row, column), lanes)", name));
    }
    writer.formula("run_cell", *job.as<Recurrence>()->cell, cellInputs);

    const DeviceTraits& device = job.target.device;
    const int groupSize =
        device.isCpu ? 1 : groupSizeFor(device, static_cast<int>(std::min<int64_t>(2 * writer.columns() - 1, 256)));
    return writer.finish({"common/recurrence.cl"}, {writer.rows() / ((steps + 1) * parts), groupSize, 0});
}

} // namespace

Candidates selectRecurrence(const Job& job)
{
    if (job.as<Recurrence>() == nullptr)
        return {};
    const int rank = job.step.output.type.rank();
    // A GPU has work-items to spare, since a layer seldom has more than a few hundred units.
    const int lanes = job.target.device.isCpu ? lanesFor(job.target, job.outputShape().back()) : 1;
    return wideAndScalar("recurrence", job, {orderWithInnermost(rank, rank - 1), lanes, true}, describe);
}

} // namespace xmclrt::kernels
