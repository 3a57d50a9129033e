#include "exec/runner.hpp"

#include "exec/memory_needs.hpp"
#include "exec/target.hpp"
#include "ir/fail.hpp"

#include <algorithm>

namespace xmclrt::exec {
namespace {

/// How many plans are kept beside those of the last run.
constexpr std::size_t maxSparePlans = 31;
constexpr std::size_t maxStages = 1000;

std::vector<Binding> bindingsOf(const std::vector<DeviceTensor>& tensors)
{
    std::vector<Binding> bindings;
    bindings.reserve(tensors.size());
    for (const DeviceTensor& tensor : tensors)
        bindings.push_back({tensor.buffer, tensor.offset});
    return bindings;
}

bool hasFixedSizes(const std::vector<TensorInfo>& inputs, const GraphOptions& options)
{
    return std::all_of(inputs.begin(), inputs.end(), [&](const TensorInfo& input) {
        if (const auto image = options.images.find(input.name); image != options.images.end())
            return !vision::sizeFollowsFrame(image->second, input);
        return hasFixedShape(input);
    });
}

} // namespace

Runner::Runner(std::shared_ptr<const Model> model, std::shared_ptr<Context> context, GraphOptions options)
    : model_(std::move(model)), context_(std::move(context)), options_(std::move(options))
{
    model_->requireSupported();
    inputs_ = declaredInputs(*model_, options_);
    tables_ = TableStore::find(*context_, *model_, options_.weightMemory);
    if (const auto binaries = model_->trustedBinaries())
        context_->trustBinaries(binaries);
}

ir::Target Runner::targetOf(const ir::DeviceTraits& device, const Signature& signature) const
{
    // A batch may change from run to run.
    const bool isBatch =
        std::any_of(signature.begin(), signature.end(), [](const InputSignature& input) { return input.isBatch(); });
    ir::Target target =
        targetFor(device, options_.precision, options_.pinShapes || (hasFixedSizes(inputs_, options_) && !isBatch));
    target.fuses = options_.fuses;
    return target;
}

MemoryNeeds Runner::memoryNeeds(const InputShapes& shapes) const
{
    const Signature signature = signatureFor(inputs_, options_, shapes);
    const Stage stage = lower(*model_, signature, options_, {});
    ir::Target target = targetOf(claimedTraits(*context_), signature);
    MemoryNeeds needs = memoryNeedsOf(stage, signature, target);
    if (target.device.hasTensorCores || target.device.hasCpuChains)
    {
        // Only a probe, which would have to be compiled, can tell which of the two it will be.
        target.device = target.device.withoutVendorKernels();
        const MemoryNeeds portable = memoryNeedsOf(stage, signature, target);
        needs.weightBytes = std::max(needs.weightBytes, portable.weightBytes);
        needs.workspaceBytes = std::max(needs.workspaceBytes, portable.workspaceBytes);
    }
    return needs;
}

void Runner::load(const InputShapes& shapes)
{
    const Signature signature = signatureFor(inputs_, options_, shapes);
    const std::lock_guard lock(mutex_);
    const Plan& plan = findOrCompile(signature, {}, {}).plan;
    chooseWorkspace(context_->queue()).use(*context_, context_->queue(), plan.blockBytes(), [](const auto&) {});
    dropSparePlans(1);
}

Runner::PlannedStage& Runner::findOrCompile(const Signature& signature, const std::vector<std::byte>& answers,
                                            const Progress& progress)
{
    const auto known = std::find_if(stages_.begin(), stages_.end(), [&](const PlannedStage& stage) {
        return stage.answers == answers && stage.signature == signature;
    });
    if (known != stages_.end())
    {
        stages_.splice(stages_.begin(), stages_, known);
        return stages_.front();
    }

    const auto [graph, question] = lower(*model_, signature, options_, progress);
    std::vector<TensorType> outputTypes;
    std::vector<Buffer> results;
    for (const ir::Value output : graph.outputs)
    {
        outputTypes.push_back(graph[output].type);
        if (question)
            results.emplace_back(*context_, outputTypes.back().bytes());
    }

    if (!device_)
        device_ = traitsOf(*context_, options_.precision);
    ir::Target target = targetOf(*device_, signature);
    // Sizes that come from data change from run to run.
    target.pinsSizes = target.pinsSizes && answers.empty();
    const Blueprint blueprint = Blueprint::of(graph, target);
    if (stages_.empty() && options_.weightMemory)
        tables_->placeInOwnMemory(blueprint.tables(), *context_, device_->baseAlignment);
    Plan plan(blueprint, *context_, *tables_);
    stages_.push_front({signature, answers, question, std::move(outputTypes), std::move(plan), std::move(results)});
    return stages_.front();
}

void Runner::dropSparePlans(std::size_t inUse)
{
    while (stages_.size() > inUse + maxSparePlans)
        stages_.pop_back();
}

Workspace& Runner::chooseWorkspace(cl_command_queue queue)
{
    std::shared_ptr<Workspace> given = options_.workspace ? options_.workspace : context_->workspace();
    if (given ? given == workspace_ : ownsWorkspace_)
        return *workspace_;
    // It is the workspace that orders one run after another, and runs share their stages' results too.
    const bool isOwn = !given;
    const std::shared_ptr<Workspace> next = isOwn ? std::make_shared<Workspace>() : std::move(given);
    if (workspace_)
        for (Workspace* workspace : {workspace_.get(), next.get()})
            workspace->use(*context_, queue, {}, [](const auto&) {});
    ownsWorkspace_ = isOwn;
    workspace_ = next;
    return *workspace_;
}

void Runner::runOnNoItems(Signature signature, const OutputProvider& provideOutputs)
{
    for (InputSignature& input : signature)
        input.batch = std::max<int64_t>(input.batch, 1);
    const PlannedStage& stage = findOrCompile(signature, {}, {});
    if (stage.question)
        fail(ErrorCode::Unsupported, "an empty batch is not supported for a model whose sizes depend on data");
    std::vector<TensorType> types = stage.outputTypes;
    for (TensorType& type : types)
        type.shape[0] = 0;
    provideOutputs(types);
}

void Runner::run(cl_command_queue queue, const std::vector<Argument>& inputs, const OutputProvider& provideOutputs,
                 const StageVisitor& visit)
{
    BoundInputs bound = bindInputs(inputs_, options_, inputs, *context_);
    const Signature& signature = bound.signature;
    Bindings bindings{std::move(bound.bindings), {}};
    const std::lock_guard lock(mutex_);
    if (std::any_of(signature.begin(), signature.end(), [](const InputSignature& input) { return input.batch == 0; }))
        return runOnNoItems(signature, provideOutputs);

    Workspace& workspace = chooseWorkspace(queue);
    const auto runStage = [&](Plan& plan) {
        workspace.use(*context_, queue, plan.blockBytes(),
                      [&](const Workspace::Blocks& blocks) { visit(plan, bindings, blocks); });
    };

    Progress progress;
    std::vector<std::byte> answers;
    PlannedStage* stage = &findOrCompile(signature, answers, progress);
    for (; stage->question; stage = &findOrCompile(signature, answers, progress))
    {
        const Question& question = *stage->question;
        if (progress.answers.size() == maxStages)
            fail(ErrorCode::Unsupported,
                 "'{}' needs more than {} values from the device in one run; is a loop endless?", question.name,
                 maxStages);
        bindings.outputs.clear();
        for (const Buffer& result : stage->results)
            bindings.outputs.push_back({result.handle()});
        runStage(stage->plan);

        std::vector<std::byte> answer(stage->outputTypes[0].bytes());
        readBuffer(queue, bindings.outputs[0].buffer, 0, answer.size(), answer.data());
        answers.insert(answers.end(), answer.begin(), answer.end());
        progress.answers[question.value] = HostTensor::fromBytes(stage->outputTypes[0], std::move(answer));
        for (std::size_t i = 0; i < question.carried.size(); ++i)
        {
            progress.carried[question.carried[i]] = static_cast<int>(bindings.inputs.size());
            bindings.inputs.push_back(bindings.outputs[i + 1]);
        }
    }

    dropSparePlans(progress.answers.size() + 1);
    const std::vector<DeviceTensor> outputs = provideOutputs(stage->outputTypes);
    checkOutputs(outputs, stage->outputTypes, *context_);
    bindings.outputs = bindingsOf(outputs);
    // A run that keeps nothing between its launches need not wait for those on other queues.
    if (answers.empty() && stage->plan.isReentrant())
        visit(stage->plan, bindings, {});
    else
        runStage(stage->plan);
}

void Runner::enqueue(Commands& commands, const std::vector<Argument>& inputs, const OutputProvider& provideOutputs)
{
    run(commands.queue, inputs, provideOutputs, [&](Plan& plan, const Bindings& bindings, const auto& workspace) {
        plan.enqueue(commands, bindings, workspace);
    });
}

std::vector<LaunchProfile> Runner::profile(const std::vector<Argument>& inputs, const OutputProvider& provideOutputs)
{
    finish(context_->queue());
    const QueueHandle queue = createProfilingQueue(*context_);
    std::vector<LaunchProfile> launches;
    run(queue.get(), inputs, provideOutputs, [&](Plan& plan, const Bindings& bindings, const auto& workspace) {
        const double start = launches.empty() ? 0 : launches.back().startSeconds + launches.back().seconds;
        for (LaunchProfile& launch : plan.profile(queue.get(), bindings, workspace))
        {
            launch.startSeconds += start;
            launches.push_back(std::move(launch));
        }
    });
    return launches;
}

} // namespace xmclrt::exec
