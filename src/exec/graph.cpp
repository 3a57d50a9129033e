#include "xmclrt/graph.hpp"

#include "exec/arena.hpp"
#include "exec/runner.hpp"
#include "exec/target.hpp"
#include "ir/fail.hpp"
#include "passes/schedule.hpp"

#include <numeric>
#include <set>

namespace xmclrt {

class Graph::Impl : public exec::Runner
{
    using Runner::Runner;
};

Graph::Graph(std::shared_ptr<const Model> model, std::shared_ptr<Context> context, GraphOptions options)
    : impl_(std::make_unique<Impl>(std::move(model), std::move(context), std::move(options)))
{
}

Graph::~Graph() = default;

void Graph::enqueue(cl_command_queue queue, const std::vector<Argument>& inputs, const OutputProvider& provideOutputs)
{
    impl_->enqueue(queue, inputs, provideOutputs);
}

std::vector<LaunchProfile> Graph::profile(const std::vector<Argument>& inputs, const OutputProvider& provideOutputs)
{
    return impl_->profile(inputs, provideOutputs);
}

MemoryNeeds estimateMemory(const Model& model, const std::vector<Shape>& inputShapes, Precision precision)
{
    model.requireSupported();
    const std::vector<TensorInfo>& inputs = model.info().inputs;
    if (inputShapes.size() != inputs.size())
        fail(ErrorCode::InvalidArgument, "the model takes {} inputs, but {} shapes were given", inputs.size(),
             inputShapes.size());
    exec::Signature signature;
    for (std::size_t i = 0; i < inputs.size(); ++i)
    {
        const TensorType type{inputs[i].type.dtype, inputShapes[i]};
        signature.push_back(exec::tensorSignature(exec::withShape(inputs[i], type.shape), type, {}));
    }

    ir::DeviceTraits device;
    device.hasFp64 = true;
    device.maxAllocationBytes = INT64_MAX;
    const ir::Target target = exec::targetFor(device, precision, true);
    const exec::Stage stage = exec::lower(model, signature, {}, {}, {});
    const ir::Schedule schedule = passes::makeSchedule(stage.graph, target);
    const std::vector<std::size_t> blocks = exec::planArena(schedule, device.maxAllocationBytes).blockBytes;
    MemoryNeeds needs{0, std::accumulate(blocks.begin(), blocks.end(), std::size_t{0}), schedule.steps.size()};
    if (stage.question)
        needs.firstStageEnd = stage.question->name;

    std::set<uint64_t> counted;
    const auto count = [&](const kernels::Table& table) {
        needs.weightBytes += counted.insert(table.key).second ? table.bytes : 0;
    };
    for (const exec::CompiledStep& step : exec::compileSteps(schedule, target))
        for (const kernels::KernelArgument& argument : step.launch.arguments)
        {
            const auto* place = std::get_if<kernels::StorageArgument>(&argument);
            if (const auto* table = std::get_if<kernels::Table>(&argument))
                count(*table);
            else if (place != nullptr && schedule.storages[place->storage].kind == ir::Storage::Kind::Constant)
                count(kernels::tableOf(schedule.storages[place->storage].constant));
        }
    return needs;
}

} // namespace xmclrt
