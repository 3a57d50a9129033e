#pragma once

#include "xmclrt/tasks.hpp"

namespace xmclrt {

struct SchedulerOptions
{
    /// Zero means 32 on a GPU and 1 on a CPU, which gains nothing from a batch.
    int maxBatch = 0;
    /// How long a frame may wait for others to join its batch.
    std::chrono::nanoseconds maxDelay = std::chrono::milliseconds(2);
    /// How many frames may wait for one graph. Zero means two batches for each device, and at least 16.
    int capacity = 0;
    /// When that many wait, a new frame takes the place of the oldest. Otherwise its thread waits for room.
    bool dropsOldest = false;
};

/// What a graph has made of one frame. Its task says which members are filled.
struct FrameResult
{
    std::vector<Detection> detections{};
    std::vector<Classification> classes{};
    /// A plain graph's outputs, or a segmenter's mask.
    std::vector<DeviceTensor> tensors{};
    /// What each of those lies in.
    std::vector<Buffer> buffers{};
    std::shared_ptr<Context> context{};
    /// The run of the frame's batch.
    std::optional<Future> run{};
};

/// A frame that has been submitted. It is ready only after its stream's earlier frames. Copies share it, and any thread
/// may use them.
class Ticket
{
public:
    class State;
    explicit Ticket(std::shared_ptr<State> state) : state_(std::move(state)) {}

    int64_t stream() const;
    int64_t tag() const;

    bool isReady() const;
    /// These throw if the frame's run has failed.
    void wait() const;
    bool waitFor(std::chrono::nanoseconds timeout) const;
    bool wasDropped() const;
    /// Also throws if it was dropped.
    const FrameResult& result() const;

    /// Once it is ready, calls back on the thread that all futures share.
    void onCompletion(std::function<void(const Ticket&)> callback) const;

private:
    std::shared_ptr<State> state_;
};

/// A frame for whichever device it is given to.
struct FrameSource
{
    /// The queue that a frame on a device is written through. Null for one on the host.
    cl_command_queue queue = nullptr;
    /// A frame on the host may be uploaded through `uploads`, which it is then read through. Its memory must
    /// last until submit() returns.
    std::function<Frame(const std::shared_ptr<Context>& context, cl_command_queue uploads)> bind;
};

/// Runs graphs on the frames of many streams, in batches, on one or more devices. Any thread may call it.
class Scheduler
{
public:
    Scheduler(const std::vector<std::shared_ptr<Context>>& contexts, const SchedulerOptions& options);
    /// Finishes all that was submitted.
    ~Scheduler();

    /// The model has one input, which takes a frame. A graph waits while one of a higher priority has frames. Returns
    /// the graph's number.
    int add(const std::shared_ptr<const Model>& model, const GraphOptions& options, int priority);

    /// Tells the model and the options. It is not the one that runs.
    std::shared_ptr<const Graph> graph(int number) const;

    /// Waits for the source's queue, and returns when the frame has been read.
    Ticket submit(int graph, int64_t stream, int64_t tag, const FrameSource& source);

private:
    class Impl;
    std::unique_ptr<Impl> impl_;
};

} // namespace xmclrt
