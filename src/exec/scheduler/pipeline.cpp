#include "exec/scheduler/pipeline.hpp"

#include "ir/fail.hpp"
#include "vision/frames.hpp"

#include <algorithm>
#include <cstring>

namespace xmclrt::exec {
namespace {

/// Takes the place of a model, and only stores its one input as a slot holds it.
class Staging final : public Model
{
public:
    Staging(const TensorInfo& input, bool storesHalves)
        : info_{{},
                {input},
                {{"slot", {storesHalves && input.type.dtype == DType::F32 ? DType::F16 : input.type.dtype, {}}, false}},
                {},
                {}}
    {
    }

    const ModelInfo& info() const override { return info_; }

    std::vector<ir::Value> build(ir::Builder& builder, const std::vector<ir::Value>& inputs,
                                 const std::vector<std::string>& /*outputNames*/) const override
    {
        return {vision::channelsLast(builder, info_.inputs[0], builder.cast(inputs[0], info_.outputs[0].type.dtype))};
    }

private:
    ModelInfo info_;
};

TensorInfo imageInputOf(const Model& model, const GraphOptions& options)
{
    if (model.info().inputs.size() != 1 || options.images.empty())
        fail(ErrorCode::InvalidArgument, "a scheduler needs a graph with one input, which takes a frame");
    return declaredInputs(model, options)[0];
}

GraphOptions withPinnedSizes(GraphOptions options, const TensorInfo& input)
{
    options.pinShapes = !vision::sizeFollowsFrame(options.images.at(input.name), input);
    return options;
}

/// 1, 2, 3, 4, 6, 8, 12, 16 and so on, so that few plans are made and little is computed in vain.
int64_t paddedBatch(int64_t frames, int64_t most)
{
    int64_t power = 1;
    while (power < frames)
        power *= 2;
    return std::min(power >= 4 && frames <= power / 4 * 3 ? power / 4 * 3 : power, most);
}

DeviceTensor itemOf(const DeviceTensor& batch, std::size_t item)
{
    TensorType type = batch.type;
    type.shape[0] = 1;
    return {type, batch.buffer, batch.offset + item * type.bytes(), {}};
}

} // namespace

Pipeline::Pipeline(const std::shared_ptr<const Model>& model, const std::shared_ptr<Context>& context,
                   const GraphOptions& options, int maxBatch)
    : context_(context), maxBatch_(maxBatch), flexible_(model, context, options),
      pinned_(model, context, withPinnedSizes(options, imageInputOf(*model, options))),
      sampler_(std::make_shared<Staging>(imageInputOf(*model, options), options.precision == Precision::FP16 &&
                                                                            context->device().type != DeviceType::Cpu),
               context, {Precision::FP32, options.images, {}}),
      painter_(flexible_)
{
}

vision::Placement Pipeline::place(const Frame& frame) const
{
    vision::checkedPlaneBytes(frame);
    const ModelInfo& staging = sampler_.model()->info();
    const TensorInfo& input = staging.inputs[0];
    const auto [tensor, region] =
        vision::placeFrame(sampler_.options().images.at(input.name), input, {frame.width, frame.height});
    const vision::ImageSize size = vision::imageSizeOf(input, tensor.shape);
    return {{staging.outputs[0].type.dtype, {1, size.height, size.width, tensor.shape[vision::channelAxisOf(input)]}},
            region};
}

EventHandle Pipeline::sample(cl_command_queue queue, const Frame& frame, const DeviceTensor& slot)
{
    Commands commands{queue, Commands::Timing::Ends};
    sampler_.enqueue(commands, {frame}, [&](const auto&) { return std::vector{slot}; });
    check(clFlush(queue), "clFlush");
    return std::move(commands.events.back());
}

BatchRun Pipeline::run(const Queue& queue, const DeviceTensor& slots, const std::vector<const StagedFrame*>& frames)
{
    // The regions of all items, and then their slots. The padding repeats the last frame.
    const int64_t items = paddedBatch(static_cast<int64_t>(frames.size()), maxBatch_);
    const std::size_t slotsOffset = items * sizeof(vision::Region);
    const auto description = std::make_shared<std::vector<std::byte>>(slotsOffset + items * sizeof(int32_t));
    for (std::size_t item = 0; item < static_cast<std::size_t>(items); ++item)
    {
        const StagedFrame& frame = *frames[std::min(item, frames.size() - 1)];
        std::memcpy(&(*description)[item * sizeof frame.region], frame.region.data(), sizeof frame.region);
        std::memcpy(&(*description)[slotsOffset + item * sizeof frame.slot], &frame.slot, sizeof frame.slot);
    }
    std::vector<Buffer> buffers{pool_.take(context_, description->size())};
    const cl_mem described = buffers[0].handle();
    std::vector<cl_event> sampled;
    for (const StagedFrame* frame : frames)
        sampled.push_back(frame->sampled.get());

    check(clEnqueueWriteBuffer(queue.handle(), described, CL_FALSE, 0, description->size(), description->data(), 0,
                               nullptr, nullptr),
          "clEnqueueWriteBuffer");
    queue.marker(description);
    enqueueBarrier(queue.handle(), sampled);
    std::vector<DeviceTensor> outputs;
    const auto provideOutputs = [&](const std::vector<TensorType>& types) {
        for (const TensorType& type : types)
            outputs.push_back({type, buffers.emplace_back(pool_.take(context_, type.bytes())).handle(), 0, {}});
        return outputs;
    };
    const StagedFrames batch{
        slots, {{DType::I32, {items}}, described, slotsOffset, {}}, {{DType::F32, {items, 16}}, described, 0, {}}};
    const Future network =
        (items == 1 || items == maxBatch_ ? pinned_ : flexible_).submit(queue, {batch}, provideOutputs);
    if (!std::holds_alternative<SegmentationOptions>(flexible_.options().task))
        return {network, network, std::move(outputs), std::move(buffers), {}};

    std::vector<std::pair<TensorType, Buffer>> masks;
    for (const StagedFrame* frame : frames)
    {
        const TensorType type{painter_.maskType(outputs[0].type), {frame->size.height, frame->size.width}};
        const Buffer mask = pool_.take(context_, type.bytes());
        painter_.paintClasses(queue.handle(), itemOf(outputs[0], masks.size()), {type, mask.handle(), 0, {}});
        masks.emplace_back(type, mask);
    }
    return {network, queue.marker(), std::move(outputs), std::move(buffers), std::move(masks)};
}

std::vector<FrameResult> Pipeline::resultsOf(cl_command_queue queue, const BatchRun& run, std::size_t frames) const
{
    const Task& task = flexible_.options().task;
    DeviceTensor table = run.outputs[0];
    table.type.shape[0] = static_cast<int64_t>(frames);
    auto detections = std::holds_alternative<DetectionOptions>(task) ? readDetections(queue, table)
                                                                     : std::vector<std::vector<Detection>>(frames);
    auto classes = std::holds_alternative<ClassificationOptions>(task)
                       ? readClasses(queue, table)
                       : std::vector<std::vector<Classification>>(frames);

    std::vector<FrameResult> results;
    for (std::size_t item = 0; item < frames; ++item)
    {
        FrameResult& result = results.emplace_back(
            FrameResult{std::move(detections[item]), std::move(classes[item]), {}, {}, context_, run.network});
        if (!run.masks.empty())
        {
            result.tensors = {{run.masks[item].first, run.masks[item].second.handle(), 0, {}}};
            result.buffers = {run.masks[item].second};
        }
        else if (std::holds_alternative<std::monostate>(task))
        {
            for (const DeviceTensor& output : run.outputs)
                result.tensors.push_back(itemOf(output, item));
            result.buffers.assign(run.buffers.begin() + 1, run.buffers.end());
        }
    }
    return results;
}

} // namespace xmclrt::exec
