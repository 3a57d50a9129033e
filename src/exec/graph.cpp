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

std::vector<TensorType> Graph::prepare(cl_command_queue queue, const std::vector<Argument>& inputs)
{
    return impl_->prepare(queue, inputs).outputTypes;
}

void Graph::enqueue(cl_command_queue queue, const std::vector<Argument>& inputs,
                    const std::vector<DeviceTensor>& outputs)
{
    impl_->enqueue(queue, impl_->prepare(queue, inputs), inputs, outputs);
}

std::vector<LaunchProfile> Graph::profile(const std::vector<Argument>& inputs, const std::vector<DeviceTensor>& outputs)
{
    return impl_->profile(inputs, outputs);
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
        signature.push_back({{inputs[i].type.dtype, inputShapes[i]}, {}, {}, {}});
        exec::checkInput(inputs[i], signature.back().type);
    }

    ir::DeviceTraits device;
    device.hasFp64 = true;
    device.maxAllocationBytes = INT64_MAX;
    const ir::Target target = exec::targetFor(device, precision, true);
    const ir::Schedule schedule =
        passes::makeSchedule(exec::lower(model, signature, exec::chooseOutputs(model, {}), {}), target);
    const std::vector<std::size_t> blocks = exec::planArena(schedule, device.maxAllocationBytes).blockBytes;
    MemoryNeeds needs{0, std::accumulate(blocks.begin(), blocks.end(), std::size_t{0}), schedule.steps.size()};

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
