#include "exec/memory_needs.hpp"

#include "exec/plan.hpp"
#include "exec/target.hpp"
#include "ir/fail.hpp"

#include <numeric>

namespace xmclrt {

MemoryNeeds exec::memoryNeedsOf(const Stage& stage, const Signature& signature, const ir::Target& target)
{
    const Blueprint blueprint = Blueprint::of(stage.graph, target);
    const std::vector<std::size_t>& blocks = blueprint.arena.blockBytes;
    MemoryNeeds needs{alignedBytes(blueprint.tables(), target.device.baseAlignment),
                      std::accumulate(blocks.begin(), blocks.end(), std::size_t{0}), blueprint.steps.size()};
    for (const InputSignature& input : signature)
    {
        TensorType& type = needs.inputs.emplace_back(input.type);
        if (input.isBatch())
            type.shape[0] = input.batch;
    }
    if (stage.question)
        needs.firstStageEnd = stage.question->name;
    else
        for (const ir::Value output : stage.graph.outputs)
            needs.outputs.push_back(stage.graph[output].type);
    return needs;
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
    return exec::memoryNeedsOf(exec::lower(model, signature, {}, {}), signature,
                               exec::targetFor(device, precision, true));
}

} // namespace xmclrt
