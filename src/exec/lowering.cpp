#include "exec/lowering.hpp"

#include "ir/fail.hpp"
#include "passes/batch.hpp"
#include "passes/simplify.hpp"
#include "vision/heads.hpp"

#include <utility>

namespace xmclrt::exec {
namespace {

/// A model need not declare the shapes of its outputs, and an error about a preset should show them.
ModelInfo withShapes(ModelInfo model, const ir::Builder& builder, const std::vector<ir::Value>& outputs)
{
    for (std::size_t i = 0; i < outputs.size(); ++i)
        if (!std::exchange(model.outputs.at(i).hasShape, true))
            model.outputs[i].type = builder.typeOf(outputs[i]);
    return model;
}

/// For one item, unless it says otherwise. A tensor has no regions.
using Inputs = std::vector<vision::ImageValues>;

/// A model between the nodes that its options put before and after it.
struct Network
{
    const Model& model;
    const Signature& signature;
    const GraphOptions& options;
    std::vector<TensorInfo> declared = declaredInputs(model, options);

    /// With `areWhole`, an input that is a batch has all its items.
    Inputs addInputs(ir::Builder& builder, bool areWhole) const
    {
        Inputs inputs;
        for (const InputSignature& input : signature)
        {
            const TensorInfo& info = declared[inputs.size()];
            const int firstPart = static_cast<int>(inputs.size()) * partsPerInput;
            TensorType type = input.type;
            if (areWhole && input.isBatch())
                type.shape[0] = input.batch;
            builder.setName(info.name);
            inputs.push_back(input.frames ? vision::addImageInput(builder, options.images.at(info.name), info, type,
                                                                  *input.frames, firstPart)
                                          : vision::ImageValues{builder.input({firstPart, input.strides}, type), -1});
        }
        return inputs;
    }

    std::vector<ir::Value> add(ir::Builder& builder, const Inputs& inputs) const
    {
        std::vector<ir::Value> tensors;
        for (const vision::ImageValues& input : inputs)
            tensors.push_back(input.tensor);
        const std::vector<std::string> names = outputNamesOf(model.info(), options);
        std::vector<ir::Value> outputs = model.build(builder, tensors, names);
        for (std::size_t i = 0; i < outputs.size(); ++i)
            if (const auto image = options.imageOutputs.find(names[i]); image != options.imageOutputs.end())
                outputs[i] = vision::addImageOutput(builder, image->second, names[i], outputs[i]);

        std::visit(
            [&](const auto& task) {
                if constexpr (!std::is_same_v<decltype(task), const std::monostate&>)
                    outputs =
                        vision::addHead(builder, task,
                                        {withShapes(model.info(), builder, outputs), outputs,
                                         vision::imageSizeOf(declared[0], signature[0].type.shape), inputs[0].regions});
            },
            options.task);
        for (std::size_t i = 0; i < inputs.size(); ++i)
            if (signature[i].frames && signature[i].frames->crops)
                outputs.push_back(vision::transformsOf(builder, inputs[i].regions));
        return outputs;
    }
};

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
        if (!signature[index].isBatch())
            continue;
        if (!batch.inputs.empty() && batch.size != signature[index].batch)
            fail(ErrorCode::InvalidArgument,
                 "input '{}' has a batch of {}, but an earlier one has {}; give each input the same batch, or one item",
                 model.info().inputs[index].name, signature[index].batch, batch.size);
        batch.size = signature[index].batch;
        const auto& frames = signature[index].frames;
        for (const int part : frames ? frames->batchedParts() : std::vector{vision::FirstComponent})
            batch.inputs.insert(static_cast<int>(index) * partsPerInput + part);
    }
    return batch;
}

/// Adds the network once for each item. Only so can each item take its own branches.
std::vector<ir::Value> addEachItem(ir::Builder& builder, const Network& network, int64_t count)
{
    const Inputs whole = network.addInputs(builder, true);
    std::vector<std::vector<ir::Value>> items;
    for (int64_t item = 0; item < count; ++item)
    {
        Inputs inputs = whole;
        for (std::size_t i = 0; i < inputs.size(); ++i)
            for (ir::Value* value : {&inputs[i].tensor, &inputs[i].regions})
                if (network.signature[i].isBatch() && *value >= 0)
                    *value = builder.slice(*value, 0, item, 1);
        try
        {
            items.push_back(network.add(builder, inputs));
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

Stage lower(const Model& model, const Signature& signature, const GraphOptions& options, const Progress& progress)
{
    const Network network{model, signature, options};
    const auto addOneItem = [&](ir::Builder& builder) {
        return network.add(builder, network.addInputs(builder, false));
    };
    const passes::Batch batch = batchOf(model, signature);
    if (batch.inputs.empty())
        return buildStage(progress, addOneItem);
    if (progress.answers.empty())
        if (const Stage whole = buildStage(progress, addOneItem); !whole.question)
            return {passes::addBatch(whole.graph, batch), std::nullopt};
    return buildStage(progress, [&](ir::Builder& builder) { return addEachItem(builder, network, batch.size); });
}

} // namespace xmclrt::exec
