#include "exec/runner.hpp"

#include "device/check.hpp"
#include "exec/target.hpp"
#include "ir/fail.hpp"
#include "ir/tensor_of.hpp"
#include "passes/schedule.hpp"

#include <algorithm>

namespace xmclrt::exec {
namespace {

constexpr std::size_t maxPlans = 8;

Strides stridesOf(const DeviceTensor& tensor)
{
    return tensor.strides.empty() ? denseStrides(tensor.type.shape) : tensor.strides;
}

/// How many elements lie from the first to the last, with the gaps.
int64_t spanOf(const Shape& shape, const Strides& strides)
{
    int64_t span = 1;
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
        span += (shape[axis] - 1) * strides[axis];
    return elementCount(shape) == 0 ? 0 : span;
}

/// Kernels trust the sizes that they are given, so the buffer must hold them.
void checkFits(cl_mem buffer, std::size_t end, const std::string& name)
{
    std::size_t bytes = 0;
    if (buffer != nullptr)
        check(clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof bytes, &bytes, nullptr), "clGetMemObjectInfo");
    if (end > bytes)
        fail(ErrorCode::InvalidArgument, "'{}' reaches to byte {}, but its buffer has {}", name, end, bytes);
}

void checkLayout(const DeviceTensor& tensor, const std::string& name)
{
    const Strides strides = stridesOf(tensor);
    const std::size_t size = byteSize(tensor.type.dtype);
    const auto isValid = [](int64_t stride) { return stride >= 0 && stride <= INT32_MAX; };
    if (strides.size() != tensor.type.shape.size() || !std::all_of(strides.begin(), strides.end(), isValid) ||
        tensor.offset % size != 0)
        fail(ErrorCode::InvalidArgument,
             "'{}' needs a stride for each axis, none negative, and an offset that is a multiple of {}", name, size);
    if (const int64_t span = spanOf(tensor.type.shape, strides); span > 0)
        checkFits(tensor.buffer, tensor.offset + span * size, name);
}

HostTensor download(cl_command_queue queue, const DeviceTensor& tensor)
{
    const Strides strides = stridesOf(tensor);
    const std::size_t size = byteSize(tensor.type.dtype);
    std::vector<std::byte> span(spanOf(tensor.type.shape, strides) * size);
    readBuffer(queue, tensor.buffer, tensor.offset, span.size(), span.data());
    std::vector<std::byte> dense;
    ir::forEachOffset(tensor.type.shape, {0, strides},
                      [&](int64_t offset) { std::copy_n(&span[offset * size], size, std::back_inserter(dense)); });
    return ir::tensorOf(tensor.type, std::move(dense));
}

Bindings bindingsOf(const Runner::Prepared& prepared, const Model& model, const std::vector<Argument>& inputs,
                    const std::vector<DeviceTensor>& outputs)
{
    Bindings bindings{std::vector<Binding>(inputs.size() * 2), {}};
    for (std::size_t i = 0; i < inputs.size(); ++i)
    {
        const InputSignature& signature = prepared.signature[i];
        if (signature.image)
        {
            const auto& frame = std::get<Frame>(inputs[i]);
            bindings.inputs[i] = {frame.buffer, frame.offset, {}};
            bindings.inputs[inputs.size() + i].value =
                vision::geometryOf(frame, vision::placeFrame(*signature.image, model.info().inputs[i], frame));
        }
        else
            bindings.inputs[i] = {
                std::get<DeviceTensor>(inputs[i]).buffer, std::get<DeviceTensor>(inputs[i]).offset, {}};
    }

    if (outputs.size() != prepared.outputTypes.size())
        fail(ErrorCode::InvalidArgument, "the graph has {} outputs, but {} were given", prepared.outputTypes.size(),
             outputs.size());
    for (std::size_t i = 0; i < outputs.size(); ++i)
    {
        const TensorType& type = prepared.outputTypes[i];
        if (outputs[i].type != type || stridesOf(outputs[i]) != denseStrides(type.shape))
            fail(ErrorCode::InvalidArgument, "output {} must be a row-major {} tensor", i, toString(type));
        checkLayout(outputs[i], fmt::format("output {}", i));
        bindings.outputs.push_back({outputs[i].buffer, outputs[i].offset, {}});
    }
    return bindings;
}

} // namespace

Runner::Runner(std::shared_ptr<const Model> model, std::shared_ptr<Context> context, GraphOptions options, Head head)
    : model_(std::move(model)), context_(std::move(context)), options_(std::move(options)), head_(std::move(head)),
      decidesShapes_(model_->info().inputs.size())
{
    model_->requireSupported();
    options_.outputs = chooseOutputs(*model_, options_.outputs);
    const std::vector<TensorInfo>& inputs = model_->info().inputs;
    for (const auto& image : options_.images)
    {
        const auto input = std::find_if(inputs.begin(), inputs.end(),
                                        [&](const TensorInfo& info) { return info.name == image.first; });
        if (input == inputs.end())
            fail(ErrorCode::InvalidArgument, "the model has no input '{}' to take an image", image.first);
        vision::checkImageInput(image.second, *input);
    }
    target_ = targetFor(traitsOf(*context_), options_.precision, options_.pinShapes || hasFixedSizes());
}

bool Runner::hasFixedSizes() const
{
    const std::vector<TensorInfo>& inputs = model_->info().inputs;
    return std::all_of(inputs.begin(), inputs.end(), [&](const TensorInfo& input) {
        if (const auto image = options_.images.find(input.name); image != options_.images.end())
            return !vision::sizeFollowsFrame(image->second, input);
        const Shape& shape = input.type.shape;
        return input.hasShape && std::none_of(shape.begin(), shape.end(), [](int64_t size) { return size < 0; });
    });
}

Signature Runner::signatureOf(cl_command_queue queue, const std::vector<Argument>& inputs) const
{
    const std::vector<TensorInfo>& declared = model_->info().inputs;
    if (inputs.size() != declared.size())
        fail(ErrorCode::InvalidArgument, "the model takes {} inputs, but {} were given", declared.size(),
             inputs.size());

    Signature signature;
    for (std::size_t i = 0; i < inputs.size(); ++i)
    {
        const std::string& name = declared[i].name;
        const auto image = options_.images.find(name);
        const auto* frame = std::get_if<Frame>(&inputs[i]);
        if ((frame != nullptr) != (image != options_.images.end()))
            fail(ErrorCode::InvalidArgument, "input '{}' takes {}", name,
                 frame != nullptr ? "a tensor, since it has no image options" : "a frame");
        if (frame != nullptr)
        {
            checkFits(frame->buffer, frame->offset + vision::checkedFrameBytes(*frame), name);
            signature.push_back({vision::placeFrame(image->second, declared[i], *frame).tensor, {}, image->second, {}});
            continue;
        }
        const auto& tensor = std::get<DeviceTensor>(inputs[i]);
        checkInput(declared[i], tensor.type);
        checkLayout(tensor, name);
        signature.push_back({tensor.type,
                             stridesOf(tensor),
                             {},
                             decidesShapes_[i] ? std::optional(download(queue, tensor)) : std::nullopt});
    }
    return signature;
}

Runner::Prepared Runner::compile(Signature signature)
{
    const ir::Graph graph = lower(*model_, signature, options_.outputs, head_);
    std::vector<TensorType> outputTypes;
    outputTypes.reserve(graph.outputs.size());
    for (const ir::Value output : graph.outputs)
        outputTypes.push_back(graph[output].type);

    const ir::Schedule schedule = passes::makeSchedule(graph, target_);
    return {std::move(signature), std::move(outputTypes),
            Plan(schedule.storages, compileSteps(schedule, target_), allocateWorkspace(schedule, target_, *context_),
                 *context_, tables_)};
}

Runner::Prepared& Runner::prepare(cl_command_queue queue, const std::vector<Argument>& inputs)
{
    Signature signature = signatureOf(queue, inputs);
    const auto known =
        std::find_if(plans_.begin(), plans_.end(), [&](const Prepared& plan) { return plan.signature == signature; });
    if (known != plans_.end())
    {
        plans_.splice(plans_.begin(), plans_, known);
        return plans_.front();
    }

    try
    {
        plans_.push_front(compile(std::move(signature)));
    }
    catch (const ir::InputValuesNeeded& needed)
    {
        for (const int index : needed.inputs)
        {
            if (index >= static_cast<int>(inputs.size()) || std::holds_alternative<Frame>(inputs[index]))
                throw;
            decidesShapes_[index] = true;
        }
        return prepare(queue, inputs);
    }
    if (plans_.size() > maxPlans)
        plans_.pop_back();
    tables_.prune();
    return plans_.front();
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

void Runner::enqueue(cl_command_queue queue, Prepared& prepared, const std::vector<Argument>& inputs,
                     const std::vector<DeviceTensor>& outputs)
{
    const Bindings bindings = bindingsOf(prepared, *model_, inputs, outputs);
    orderAfterLastRun(queue);
    prepared.plan.enqueue(queue, bindings);
}

std::vector<LaunchProfile> Runner::profile(const std::vector<Argument>& inputs,
                                           const std::vector<DeviceTensor>& outputs)
{
    cl_command_queue queue = context_->queue();
    Prepared& prepared = prepare(queue, inputs);
    enqueue(queue, prepared, inputs, outputs);
    finish(queue);
    return prepared.plan.profile(*context_, bindingsOf(prepared, *model_, inputs, outputs));
}

} // namespace xmclrt::exec
