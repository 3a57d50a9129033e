#include "exec/scheduler/pipeline.hpp"

#include "ir/fail.hpp"

#include <algorithm>
#include <cstring>

namespace xmclrt::exec {
namespace {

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
      sampler_(context, imageInputOf(*model, options), options), painter_(flexible_)
{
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
    check(clEnqueueWriteBuffer(queue.handle(), described, CL_FALSE, 0, description->size(), description->data(), 0,
                               nullptr, nullptr),
          "clEnqueueWriteBuffer");
    std::vector<DeviceTensor> outputs;
    const auto provideOutputs = [&](const std::vector<TensorType>& types) {
        for (const TensorType& type : types)
            outputs.push_back({type, buffers.emplace_back(pool_.take(context_, type.bytes())).handle(), 0, {}});
        return outputs;
    };
    const DeviceTensor indices{{DType::I32, {items}}, described, slotsOffset, {}};
    const DeviceTensor regions{{DType::F32, {items, 16}}, described, 0, {}};
    const StagedFrames batch{slots, indices, regions};
    const Future network =
        (items == 1 || items == maxBatch_ ? pinned_ : flexible_).submit(queue, {batch}, provideOutputs, description);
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
