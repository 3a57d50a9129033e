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

} // namespace

Stage lower(const Model& model, const Signature& signature, std::vector<std::string> outputNames, const Head& head,
            const Progress& progress)
{
    if (outputNames.empty())
        for (const TensorInfo& output : model.info().outputs)
            outputNames.push_back(output.name);

    Stage stage;
    ir::Builder builder(progress.answers);
    std::vector<ir::Value> outputs;
    try
    {
        outputs = model.build(builder, addInputs(builder, model, signature), outputNames);
        if (head)
            outputs = head(builder, signature, outputs);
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

    if (const passes::Batch batch = batchOf(model, signature); !batch.inputs.empty())
    {
        if (stage.question)
            fail(ErrorCode::Unsupported,
                 "a batch is not supported for this model, since its sizes depend on the value of '{}'; run one item "
                 "at a time",
                 stage.question->name);
        stage.graph = passes::addBatch(stage.graph, batch);
    }
    return stage;
}

} // namespace xmclrt::exec
