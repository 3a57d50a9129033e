#include "exec/lowering.hpp"

#include "ir/fail.hpp"
#include "passes/batch.hpp"
#include "passes/simplify.hpp"
#include "vision/image_input.hpp"

namespace xmclrt::exec {
namespace {

std::vector<ir::Value> addInputs(ir::Builder& builder, const Model& model, const Signature& signature)
{
    std::vector<ir::Value> inputs;
    const int count = static_cast<int>(signature.size());
    for (int index = 0; index < count; ++index)
    {
        const InputSignature& input = signature[index];
        builder.setName(model.info().inputs[index].name);
        inputs.push_back(input.image ? vision::addImageInput(builder, *input.image, model.info().inputs[index],
                                                             input.type, index, count + index)
                                     : builder.input({index, input.strides}, input.type));
    }
    return inputs;
}

Question questionOf(const ir::ValueNeeded& needed, const ir::Builder& builder, const Progress& progress)
{
    Question question{needed.value, builder.node(needed.value).name, {}};
    for (const ir::Value value : needed.stillInUse)
    {
        const ir::Node& node = builder.node(value);
        if (value != needed.value && !node.is<ir::Constant>() && !node.is<ir::Input>() &&
            progress.carried.count(value) == 0)
            question.carried.push_back(value);
    }
    return question;
}

passes::Batch batchOf(const Model& model, const Signature& signature)
{
    passes::Batch batch;
    for (std::size_t index = 0; index < signature.size(); ++index)
    {
        if (signature[index].batch == 1)
            continue;
        if (!batch.inputs.empty() && batch.size != signature[index].batch)
            fail(ErrorCode::InvalidArgument,
                 "input '{}' has a batch of {}, but an earlier one has {}; give each input the same batch, or one item",
                 model.info().inputs[index].name, signature[index].batch, batch.size);
        batch.size = signature[index].batch;
        batch.inputs.insert(static_cast<int>(index));
    }
    return batch;
}

/// Adds the model, and a task's head, for one value of each input.
using Network = std::function<std::vector<ir::Value>(ir::Builder&, const std::vector<ir::Value>& inputs)>;

/// Adds the network once for each item. Only so can each item take its own branches.
std::vector<ir::Value> addEachItem(ir::Builder& builder, const Model& model, Signature signature,
                                   const passes::Batch& batch, const Network& network)
{
    for (const int index : batch.inputs)
        signature[index].type.shape[0] = batch.size;
    const std::vector<ir::Value> batched = addInputs(builder, model, signature);
    std::vector<std::vector<ir::Value>> items;
    for (int64_t item = 0; item < batch.size; ++item)
    {
        std::vector<ir::Value> inputs = batched;
        for (const int index : batch.inputs)
            inputs[index] = builder.slice(batched[index], 0, item, 1);
        try
        {
            items.push_back(network(builder, inputs));
        }
        catch (ir::ValueNeeded& needed)
        {
            for (const std::vector<ir::Value>& outputs : items)
                needed.stillInUse.insert(outputs.begin(), outputs.end());
            throw;
        }
    }
    return passes::joinItems(builder, items);
}

Stage buildStage(const Progress& progress, const std::function<std::vector<ir::Value>(ir::Builder&)>& build)
{
    Stage stage;
    ir::Builder builder(progress.answers);
    std::vector<ir::Value> outputs;
    try
    {
        outputs = build(builder);
    }
    catch (const ir::ValueNeeded& needed)
    {
        stage.question = questionOf(needed, builder, progress);
        outputs = stage.question->carried;
        outputs.insert(outputs.begin(), needed.value);
    }
    // This comes last, so that every stage builds the same nodes under the same numbers.
    for (const auto& [value, index] : progress.carried)
        if (!builder.node(value).is<ir::Constant>())
            builder.replaceWithInput(value, index);
    stage.graph = passes::simplify(std::move(builder).finish(std::move(outputs)));
    return stage;
}

} // namespace

Stage lower(const Model& model, const Signature& signature, std::vector<std::string> outputNames, const Head& head,
            const Progress& progress)
{
    if (outputNames.empty())
        for (const TensorInfo& output : model.info().outputs)
            outputNames.push_back(output.name);
    const Network network = [&](ir::Builder& builder, const std::vector<ir::Value>& inputs) {
        const std::vector<ir::Value> outputs = model.build(builder, inputs, outputNames);
        return head ? head(builder, signature, outputs) : outputs;
    };
    const auto addOneItem = [&](ir::Builder& builder) {
        return network(builder, addInputs(builder, model, signature));
    };

    const passes::Batch batch = batchOf(model, signature);
    if (batch.inputs.empty())
        return buildStage(progress, addOneItem);
    if (progress.answers.empty())
        if (const Stage whole = buildStage(progress, addOneItem); !whole.question)
            return {passes::addBatch(whole.graph, batch), std::nullopt};
    return buildStage(progress,
                      [&](ir::Builder& builder) { return addEachItem(builder, model, signature, batch, network); });
}

} // namespace xmclrt::exec
