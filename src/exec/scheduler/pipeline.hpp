#pragma once

#include "exec/scheduler/sampler.hpp"
#include "xmclrt/scheduler.hpp"

namespace xmclrt::exec {

/// A frame that has been sampled into a slot.
struct StagedFrame
{
    int32_t slot = 0;
    vision::ImageSize size;
    vision::Region region{};
};

/// What one batch leaves on the device.
struct BatchRun
{
    Future network;
    /// Stands for all of the batch's work.
    Future end;
    /// With a first axis of the batch, which may be padded.
    std::vector<DeviceTensor> outputs;
    /// That of the batch's description, and then one for each output.
    std::vector<Buffer> buffers;
    /// A segmenter's, for each frame.
    std::vector<std::pair<TensorType, Buffer>> masks;
};

/// One graph's way through one device. Each frame is sampled into a slot at once, which frees the frame, and a batch
/// then gathers whichever slots it likes.
class Pipeline
{
public:
    Pipeline(const std::shared_ptr<const Model>& model, const std::shared_ptr<Context>& context,
             const GraphOptions& options, int maxBatch);

    const Context& context() const { return *context_; }
    Sampler& sampler() { return sampler_; }

    /// These two are each for one thread at a time. `slots` has a first axis of all of them.
    BatchRun run(const Queue& queue, const DeviceTensor& slots, const std::vector<const StagedFrame*>& frames);
    std::vector<FrameResult> resultsOf(cl_command_queue queue, const BatchRun& run, std::size_t frames) const;

private:
    std::shared_ptr<Context> context_;
    int maxBatch_;
    /// A lone frame and a full batch get kernels with their sizes compiled in. All other batches share one set.
    Graph flexible_;
    Graph pinned_;
    Sampler sampler_;
    MaskPainter painter_;
    BufferPool pool_;
};

} // namespace xmclrt::exec
