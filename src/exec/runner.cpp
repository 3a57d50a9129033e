#include "exec/runner.hpp"

#include "device/check.hpp"
#include "exec/target.hpp"
#include "ir/fail.hpp"
#include "passes/schedule.hpp"
#include "vision/image_input.hpp"

#include <algorithm>

namespace xmclrt::exec {
namespace {

/// How many plans are kept beside those of the last run.
constexpr std::size_t maxSparePlans = 7;
constexpr std::size_t maxStages = 1000;

std::vector<Binding> bindingsOf(const std::vector<DeviceTensor>& tensors)
{
    std::vector<Binding> bindings;
    bindings.reserve(tensors.size());
    for (const DeviceTensor& tensor : tensors)
        bindings.push_back({tensor.buffer, tensor.offset, {}});
    return bindings;
}

} // namespace

Runner::Runner(std::shared_ptr<const Model> model, std::shared_ptr<Context> context, GraphOptions options, Head head)
    : model_(std::move(model)), context_(std::move(context)), options_(std::move(options)), head_(std::move(head))
{
    model_->requireSupported();
    inputs_ = declaredInputs(*model_, options_);
    target_ = targetFor(traitsOf(*context_), options_.precision, options_.pinShapes || hasFixedSizes());
    target_.fuses = options_.fuses;
}

bool Runner::hasFixedSizes() const
{
    return std::all_of(inputs_.begin(), inputs_.end(), [&](const TensorInfo& input) {
        if (const auto image = options_.images.find(input.name); image != options_.images.end())
            return !vision::sizeFollowsFrame(image->second, input);
        const Shape& shape = input.type.shape;
        return input.hasShape && std::none_of(shape.begin(), shape.end(), [](int64_t size) { return size < 0; });
    });
}

std::vector<Binding> Runner::bindInputs(const Signature& signature, const std::vector<Argument>& inputs) const
{
    std::vector<Binding> bindings(inputs.size() * 2);
    for (std::size_t i = 0; i < inputs.size(); ++i)
    {
        if (const auto* frame = std::get_if<Frame>(&inputs[i]))
        {
            bindings[i] = {frame->buffer, frame->offset, {}};
            bindings[inputs.size() + i].value =
                vision::geometryOf(*frame, vision::placeFrame(*signature[i].image, inputs_[i], *frame));
        }
        else
            bindings[i] = {std::get<DeviceTensor>(inputs[i]).buffer, std::get<DeviceTensor>(inputs[i]).offset, {}};
    }
    return bindings;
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

    const auto [graph, question] = lower(*model_, signature, options_.outputs, head_, progress);
    std::vector<TensorType> outputTypes;
    std::vector<Buffer> results;
    for (const ir::Value output : graph.outputs)
    {
        outputTypes.push_back(graph[output].type);
        if (question)
            results.emplace_back(*context_, outputTypes.back().bytes());
    }

    // Sizes that come from data change from run to run, and so may a batch.
    ir::Target target = target_;
    const bool isBatch =
        std::any_of(signature.begin(), signature.end(), [](const InputSignature& input) { return input.batch > 1; });
    target.pinsSizes = target.pinsSizes && answers.empty() && (options_.pinShapes || !isBatch);
    const ir::Schedule schedule = passes::makeSchedule(graph, target);
    Plan plan(schedule.storages, compileSteps(schedule, target), allocateWorkspace(schedule, target, *context_),
              *context_, tables_);
    stages_.push_front({signature, answers, question, std::move(outputTypes), std::move(plan), std::move(results)});
    return stages_.front();
}

/// Runs share a workspace, so one on another queue must wait for the last.
void Runner::orderAfterLastRun(cl_command_queue queue)
{
    if (lastQueue_.get() == queue)
        return;
    if (lastQueue_)
    {
        cl_event marker = nullptr;
        check(clEnqueueMarkerWithWaitList(lastQueue_.get(), 0, nullptr, &marker), "clEnqueueMarkerWithWaitList");
        const EventHandle lastRunDone(marker);
        check(clFlush(lastQueue_.get()), "clFlush");
        check(clEnqueueBarrierWithWaitList(queue, 1, &marker, nullptr), "clEnqueueBarrierWithWaitList");
    }
    check(clRetainCommandQueue(queue), "clRetainCommandQueue");
    lastQueue_.reset(queue);
}

void Runner::run(cl_command_queue queue, const std::vector<Argument>& inputs, const OutputProvider& provideOutputs,
                 const StageVisitor& visit)
{
    const Signature signature = signatureOf(inputs_, options_, inputs);
    Bindings bindings{bindInputs(signature, inputs), {}};
    orderAfterLastRun(queue);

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
            bindings.outputs.push_back({result.handle(), 0, {}});
        visit(stage->plan, bindings);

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

    if (const std::size_t kept = progress.answers.size() + 1 + maxSparePlans; stages_.size() > kept)
    {
        stages_.erase(std::next(stages_.begin(), static_cast<std::ptrdiff_t>(kept)), stages_.end());
        tables_.prune();
    }
    const std::vector<DeviceTensor> outputs = provideOutputs(stage->outputTypes);
    checkOutputs(outputs, stage->outputTypes);
    bindings.outputs = bindingsOf(outputs);
    visit(stage->plan, bindings);
}

void Runner::enqueue(cl_command_queue queue, const std::vector<Argument>& inputs, const OutputProvider& provideOutputs)
{
    run(queue, inputs, provideOutputs,
        [queue](Plan& plan, const Bindings& bindings) { plan.enqueue(queue, bindings); });
}

std::vector<LaunchProfile> Runner::profile(const std::vector<Argument>& inputs, const OutputProvider& provideOutputs)
{
    std::vector<LaunchProfile> launches;
    run(context_->queue(), inputs, provideOutputs, [&](Plan& plan, const Bindings& bindings) {
        finish(context_->queue());
        const double start = launches.empty() ? 0 : launches.back().startSeconds + launches.back().seconds;
        for (LaunchProfile& launch : plan.profile(*context_, bindings))
        {
            launch.startSeconds += start;
            launches.push_back(std::move(launch));
        }
    });
    return launches;
}

} // namespace xmclrt::exec
