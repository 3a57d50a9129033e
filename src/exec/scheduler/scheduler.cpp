// Decides which frames run when, and where. One lock guards all of it, and is never held while waiting for a device.
#include "xmclrt/scheduler.hpp"

#include "exec/scheduler/pipeline.hpp"
#include "exec/scheduler/ticket.hpp"
#include "ir/addressing.hpp"
#include "ir/fail.hpp"

#include <algorithm>
#include <climits>
#include <deque>
#include <list>
#include <numeric>
#include <thread>

namespace xmclrt {
namespace {

using Clock = std::chrono::steady_clock;
using Lock = std::unique_lock<std::mutex>;
using Outcome = Ticket::State::Outcome;

/// A stream that has been silent this long is not waited for.
constexpr auto silence = std::chrono::milliseconds(250);
constexpr std::size_t mostSlotBytes = std::size_t{256} << 20;
constexpr std::size_t mostIdleLanes = 4;

struct Stream
{
    Clock::time_point lastSubmission;
    /// The oldest comes first.
    std::deque<std::shared_ptr<Ticket::State>> unreleased;
};

struct ScheduledGraph
{
    int priority = 0;
    std::shared_ptr<const Graph> description;
    /// By worker.
    std::vector<std::unique_ptr<exec::Pipeline>> pipelines;
    std::map<int64_t, Stream> streams{};
    /// The frames that have a slot and no batch.
    int waiting = 0;
};

struct WaitingFrame
{
    exec::StagedFrame staged;
    std::shared_ptr<Ticket::State> ticket;
    Clock::time_point since;
};

/// The frames that can share a batch: those of one graph on one device whose inputs have one size.
struct Lane
{
    ScheduledGraph& graph;
    exec::Pipeline& pipeline;
    TensorType slotType;
    Buffer memory;
    std::vector<int32_t> freeSlots;
    std::list<WaitingFrame> frames{};
    /// The threads that are about to take a slot.
    int visitors = 0;

    int64_t slotCount() const { return static_cast<int64_t>(memory.bytes() / slotType.bytes()); }
    bool isIdle() const { return visitors == 0 && static_cast<int64_t>(freeSlots.size()) == slotCount(); }
    DeviceTensor slot(int32_t index) const { return {slotType, memory.handle(), index * slotType.bytes(), {}}; }

    DeviceTensor allSlots() const
    {
        DeviceTensor all = slot(0);
        all.type.shape[0] = slotCount();
        return all;
    }
};

struct Batch
{
    Lane& lane;
    std::list<WaitingFrame> frames{};
    std::optional<exec::BatchRun> run{};
    std::optional<Error> failure{};
};

/// One device, with a thread that starts its batches and one that ends them.
struct Worker
{
    Worker(const std::shared_ptr<Context>& device, int largestBatch)
        : context(device), maxBatch(largestBatch), inputQueue(device), computeQueue(device), readQueue(device)
    {
    }

    std::shared_ptr<Context> context;
    int maxBatch;
    Queue inputQueue;
    Queue computeQueue;
    Queue readQueue;

    std::list<Lane> lanes;
    /// The frames that it has been chosen for and has not finished.
    int load = 0;
    /// The priorities of the batches on the device, the oldest first.
    std::deque<int> running;
    std::deque<Batch> started;
    std::condition_variable mayStart;
    std::condition_variable mayEnd;
    std::thread starter;
    std::thread ender;
};

/// Whatever `action` throws, as the failure of some frames.
template <typename Action>
std::optional<Error> failureOf(Action action)
{
    try
    {
        action();
        return std::nullopt;
    }
    catch (const Error& error)
    {
        return error;
    }
    catch (const std::bad_alloc&)
    {
        return Error(ErrorCode::OutOfMemory, "the host is out of memory");
    }
    catch (const std::exception& error)
    {
        return Error(ErrorCode::InvalidOperation, error.what());
    }
}

void waitUntilSampled(const exec::StagedFrame& frame)
{
    const cl_event event = frame.sampled.get();
    clWaitForEvents(1, &event);
}

} // namespace

class Scheduler::Impl
{
public:
    Impl(const std::vector<std::shared_ptr<Context>>& contexts, const SchedulerOptions& options) : options_(options)
    {
        constexpr int mostFrames = 1 << 12;
        if (contexts.empty() || std::min(options.maxBatch, options.capacity) < 0 ||
            std::max(options.maxBatch, options.capacity) > mostFrames || options.maxDelay.count() < 0 ||
            options.maxDelay > std::chrono::hours(1))
            fail(ErrorCode::InvalidArgument,
                 "a scheduler needs a device, a batch and a capacity of 0 to {} frames, and a delay of 0 to an hour",
                 mostFrames);
        int twoBatchesEach = 0;
        for (const std::shared_ptr<Context>& context : contexts)
        {
            const int usual = context->device().type == DeviceType::Cpu ? 1 : 32;
            twoBatchesEach +=
                2 * workers_.emplace_back(context, options.maxBatch > 0 ? options.maxBatch : usual).maxBatch;
        }
        options_.capacity = options.capacity > 0 ? options.capacity : std::max(twoBatchesEach, 16);
        for (Worker& worker : workers_)
        {
            worker.starter = std::thread(&Impl::startBatches, this, std::ref(worker));
            worker.ender = std::thread(&Impl::endBatches, this, std::ref(worker));
        }
    }

    Impl(const Impl&) = delete;
    Impl& operator=(const Impl&) = delete;

    ~Impl()
    {
        for (Worker& worker : workers_)
        {
            {
                const Lock lock(mutex_);
                isStopping_ = true;
            }
            worker.mayStart.notify_one();
            worker.mayEnd.notify_one();
            worker.starter.join();
            worker.ender.join();
        }
    }

    int add(const std::shared_ptr<const Model>& model, const GraphOptions& options, int priority)
    {
        ScheduledGraph graph{priority, std::make_shared<Graph>(model, workers_[0].context, options), {}};
        for (const Worker& worker : workers_)
            graph.pipelines.push_back(
                std::make_unique<exec::Pipeline>(model, worker.context, options, worker.maxBatch));
        const Lock lock(mutex_);
        highestPriority_ = std::max(highestPriority_, priority);
        graphs_.push_back(std::move(graph));
        return static_cast<int>(graphs_.size()) - 1;
    }

    Ticket submit(int number, int64_t stream, int64_t tag, const FrameSource& source)
    {
        const auto home = source.queue != nullptr
                              ? property<cl_context>(clGetCommandQueueInfo, source.queue, CL_QUEUE_CONTEXT)
                              : nullptr;
        Lock lock(mutex_);
        ScheduledGraph& graph = numbered(number);
        const std::size_t index = leastLoaded(home);
        Worker& worker = workers_[index];
        ++worker.load;
        lock.unlock();
        try
        {
            const auto ticket = std::make_shared<Ticket::State>(stream, tag);
            stage(worker, graph, *graph.pipelines[index], ticket, source);
            return Ticket(ticket);
        }
        catch (...)
        {
            lock.lock();
            --worker.load;
            throw;
        }
    }

    std::shared_ptr<const Graph> graph(int number)
    {
        const Lock lock(mutex_);
        return numbered(number).description;
    }

private:
    ScheduledGraph& numbered(int number)
    {
        if (number < 0 || number >= static_cast<int>(graphs_.size()))
            fail(ErrorCode::InvalidArgument, "the scheduler has no graph {}", number);
        return graphs_[number];
    }

    std::size_t leastLoaded(cl_context home) const
    {
        std::optional<std::size_t> best;
        for (std::size_t index = 0; index < workers_.size(); ++index)
            if ((home == nullptr || workers_[index].context->handle() == home) &&
                (!best || workers_[index].load < workers_[*best].load))
                best = index;
        if (!best)
            fail(ErrorCode::InvalidArgument, "the frame lies in an OpenCL context that is none of the scheduler's");
        return *best;
    }

    void stage(Worker& worker, ScheduledGraph& graph, exec::Pipeline& pipeline,
               const std::shared_ptr<Ticket::State>& ticket, const FrameSource& source)
    {
        const auto [frame, operands, isBorrowed] = source.bind(worker.context, worker.inputQueue.handle());
        const auto [slotType, region] = pipeline.place(frame);
        Lock lock(mutex_);
        Lane& lane = laneFor(worker, graph, pipeline, slotType);
        std::list<WaitingFrame> own;
        exec::StagedFrame& staged =
            own.emplace_back(
                   WaitingFrame{{takeSlot(lock, lane), {frame.width, frame.height}, region, nullptr, operands},
                                ticket,
                                Clock::now()})
                .staged;
        lock.unlock();

        const std::optional<Error> failure = failureOf([&, &frame = frame, isBorrowed = isBorrowed] {
            staged.sampled = sample(worker, lane, frame, staged.slot, source.queue);
            if (isBorrowed)
            {
                waitUntilSampled(staged);
                staged.operands.reset();
            }
        });
        lock.lock();
        if (failure)
        {
            --graph.waiting;
            freeSlots(lane, own);
            throw Error(*failure);
        }
        Stream& stream = graph.streams[ticket->stream];
        stream.lastSubmission = own.front().since;
        stream.unreleased.push_back(ticket);
        lane.frames.splice(lane.frames.end(), own);
        worker.mayStart.notify_one();
        if (options_.dropsOldest)
            hasRoom_.notify_all();
    }

    static EventHandle sample(Worker& worker, const Lane& lane, const Frame& frame, int32_t slot,
                              cl_command_queue callers)
    {
        if (callers != nullptr &&
            property<cl_device_id>(clGetCommandQueueInfo, callers, CL_QUEUE_DEVICE) == worker.context->device().handle)
            return lane.pipeline.sample(callers, frame, lane.slot(slot));
        if (callers != nullptr)
            enqueueBarrier(worker.inputQueue.handle(), {enqueueMarker(callers).get()});
        EventHandle sampled = lane.pipeline.sample(worker.inputQueue.handle(), frame, lane.slot(slot));
        if (callers != nullptr)
            enqueueBarrier(callers, {sampled.get()});
        return sampled;
    }

    Lane& laneFor(Worker& worker, ScheduledGraph& graph, exec::Pipeline& pipeline, const TensorType& slotType) const
    {
        for (Lane& lane : worker.lanes)
            if (&lane.graph == &graph && lane.slotType == slotType)
                return lane;
        const auto isSpare = [&](const Lane& lane) { return &lane.graph == &graph && lane.isIdle(); };
        if (static_cast<std::size_t>(std::count_if(worker.lanes.begin(), worker.lanes.end(), isSpare)) >= mostIdleLanes)
            worker.lanes.erase(std::find_if(worker.lanes.begin(), worker.lanes.end(), isSpare));

        // The more sizes a graph has, the fewer of its frames each one gets.
        const std::size_t sizes = 1 + std::count_if(worker.lanes.begin(), worker.lanes.end(),
                                                    [&](const Lane& lane) { return &lane.graph == &graph; });
        const std::size_t room =
            std::min<std::size_t>(mostSlotBytes / sizes, worker.context->device().maxAllocationBytes);
        std::vector<int32_t> slots(
            std::clamp<std::size_t>(room / slotType.bytes(), 1, options_.capacity + 2 * worker.maxBatch));
        // Slots are taken from the back, and so as few are touched as can be.
        std::iota(slots.rbegin(), slots.rend(), 0);
        return worker.lanes.emplace_back(
            Lane{graph, pipeline, slotType, Buffer(*worker.context, slots.size() * slotType.bytes()), slots});
    }

    int32_t takeSlot(Lock& lock, Lane& lane)
    {
        ++lane.visitors;
        while (lane.freeSlots.empty() || lane.graph.waiting >= options_.capacity)
            if (!options_.dropsOldest || !dropOldest(lock, lane))
                hasRoom_.wait(lock);
        --lane.visitors;
        ++lane.graph.waiting;
        const int32_t slot = lane.freeSlots.back();
        lane.freeSlots.pop_back();
        return slot;
    }

    /// Drops the oldest frame that keeps one out of this lane, if there is any.
    bool dropOldest(Lock& lock, const Lane& crowded)
    {
        Lane* oldest = nullptr;
        Worker* owner = nullptr;
        for (Worker& worker : workers_)
            for (Lane& lane : worker.lanes)
                if ((crowded.freeSlots.empty() ? &lane == &crowded : &lane.graph == &crowded.graph) &&
                    !lane.frames.empty() &&
                    (oldest == nullptr || lane.frames.front().since < oldest->frames.front().since))
                    std::tie(oldest, owner) = std::pair(&lane, &worker);
        if (oldest == nullptr)
            return false;

        std::list<WaitingFrame> dropped;
        dropped.splice(dropped.end(), oldest->frames, oldest->frames.begin());
        lock.unlock();
        waitUntilSampled(dropped.front().staged);
        dropped.front().staged.operands.reset();
        lock.lock();
        --oldest->graph.waiting;
        --owner->load;
        settle(oldest->graph, dropped.front(), Ticket::State::Dropped{});
        freeSlots(*oldest, dropped);
        return true;
    }

    void freeSlots(Lane& lane, const std::list<WaitingFrame>& frames)
    {
        for (const WaitingFrame& frame : frames)
            lane.freeSlots.push_back(frame.staged.slot);
        hasRoom_.notify_all();
    }

    /// Releases the frame's ticket, and those that waited for it, unless an earlier one of its stream is still open.
    static void settle(ScheduledGraph& graph, const WaitingFrame& frame, Outcome outcome)
    {
        frame.ticket->outcome = std::move(outcome);
        auto& unreleased = graph.streams.at(frame.ticket->stream).unreleased;
        for (; !unreleased.empty() && unreleased.front()->outcome; unreleased.pop_front())
            unreleased.front()->release();
    }

    /// A batch waits for a frame of each stream that is live, since more are not to be expected.
    int64_t wantedBatch(const Worker& worker, ScheduledGraph& graph, Clock::time_point now) const
    {
        int64_t live = 0;
        for (auto entry = graph.streams.begin(); entry != graph.streams.end();)
        {
            const bool isLive = now - entry->second.lastSubmission < silence;
            live += isLive ? 1 : 0;
            entry = isLive || !entry->second.unreleased.empty() ? std::next(entry) : graph.streams.erase(entry);
        }
        return std::min<int64_t>(ir::divideUp(live, static_cast<int64_t>(workers_.size())), worker.maxBatch);
    }

    /// Of the lanes with the highest priority that have frames, the one that is due first, and when.
    std::pair<Lane*, Clock::time_point> nextLane(Worker& worker) const
    {
        const Clock::time_point now = Clock::now();
        std::pair<Lane*, Clock::time_point> best{nullptr, {}};
        for (Lane& lane : worker.lanes)
        {
            if (lane.frames.empty())
                continue;
            const bool isComplete = isStopping_ || lane.freeSlots.empty() || lane.graph.waiting >= options_.capacity ||
                                    static_cast<int64_t>(lane.frames.size()) >= wantedBatch(worker, lane.graph, now);
            const Clock::time_point due =
                lane.frames.front().since + (isComplete ? Clock::duration{} : options_.maxDelay);
            if (best.first == nullptr ||
                std::pair(best.first->graph.priority, due) < std::pair(lane.graph.priority, best.second))
                best = {&lane, due};
        }
        return best;
    }

    /// A second batch keeps the device busy between two, but it would hold up one of a higher priority.
    bool hasRoomOnDevice(const Worker& worker, const Lane& lane) const
    {
        if (worker.running.size() != 1)
            return worker.running.empty();
        const bool isFull = static_cast<int>(lane.frames.size()) >= worker.maxBatch;
        return lane.graph.priority == highestPriority_ && (isFull || worker.running[0] < lane.graph.priority);
    }

    void startBatches(Worker& worker)
    {
        Lock lock(mutex_);
        while (!isStopping_ || worker.load > 0)
        {
            const auto [lane, due] = nextLane(worker);
            if (lane == nullptr || !hasRoomOnDevice(worker, *lane))
                worker.mayStart.wait(lock);
            else if (due > Clock::now())
                worker.mayStart.wait_until(lock, due);
            else
                startBatch(lock, worker, *lane);
        }
    }

    void startBatch(Lock& lock, Worker& worker, Lane& lane)
    {
        Batch batch{lane};
        const int count = std::min(static_cast<int>(lane.frames.size()), worker.maxBatch);
        batch.frames.splice(batch.frames.end(), lane.frames, lane.frames.begin(),
                            std::next(lane.frames.begin(), count));
        lane.graph.waiting -= count;
        worker.running.push_back(lane.graph.priority);
        hasRoom_.notify_all();
        lock.unlock();

        batch.failure = failureOf([&] {
            std::vector<const exec::StagedFrame*> staged;
            for (const WaitingFrame& frame : batch.frames)
                staged.push_back(&frame.staged);
            batch.run = lane.pipeline.run(worker.computeQueue, lane.allSlots(), staged);
        });
        lock.lock();
        worker.started.push_back(std::move(batch));
        worker.mayEnd.notify_one();
    }

    void endBatches(Worker& worker)
    {
        Lock lock(mutex_);
        while (true)
        {
            worker.mayEnd.wait(lock, [&] { return !worker.started.empty() || (isStopping_ && worker.load == 0); });
            if (worker.started.empty())
                return;
            std::optional<Batch> batch = std::move(worker.started.front());
            worker.started.pop_front();
            lock.unlock();
            endBatch(worker, *batch);
            batch.reset();
            lock.lock();
        }
    }

    void endBatch(Worker& worker, Batch& batch)
    {
        if (batch.run)
            batch.failure = failureOf([&] { batch.run->end.wait(); });
        if (batch.failure)
        {
            clFinish(worker.computeQueue.handle());
            for (const WaitingFrame& frame : batch.frames)
                waitUntilSampled(frame.staged);
        }
        for (WaitingFrame& frame : batch.frames)
            frame.staged.operands.reset();

        // The next batch can start while this one is read.
        ScheduledGraph& graph = batch.lane.graph;
        const exec::Pipeline& pipeline = batch.lane.pipeline;
        Lock lock(mutex_);
        worker.running.pop_front();
        freeSlots(batch.lane, batch.frames);
        worker.mayStart.notify_one();
        lock.unlock();

        std::vector<FrameResult> results;
        if (!batch.failure)
            batch.failure = failureOf(
                [&] { results = pipeline.resultsOf(worker.readQueue.handle(), *batch.run, batch.frames.size()); });
        lock.lock();
        auto result = results.begin();
        for (const WaitingFrame& frame : batch.frames)
            settle(graph, frame, batch.failure ? Outcome(*batch.failure) : Outcome(std::move(*result++)));
        worker.load -= static_cast<int>(batch.frames.size());
        worker.mayStart.notify_one();
    }

    SchedulerOptions options_;
    std::mutex mutex_;
    std::condition_variable hasRoom_;
    std::deque<ScheduledGraph> graphs_;
    std::deque<Worker> workers_;
    int highestPriority_ = INT_MIN;
    bool isStopping_ = false;
};

Scheduler::Scheduler(const std::vector<std::shared_ptr<Context>>& contexts, const SchedulerOptions& options)
    : impl_(std::make_unique<Impl>(contexts, options))
{
}

Scheduler::~Scheduler() = default;

int Scheduler::add(const std::shared_ptr<const Model>& model, const GraphOptions& options, int priority)
{
    return impl_->add(model, options, priority);
}

std::shared_ptr<const Graph> Scheduler::graph(int number) const
{
    return impl_->graph(number);
}

Ticket Scheduler::submit(int graph, int64_t stream, int64_t tag, const FrameSource& source)
{
    return impl_->submit(graph, stream, tag, source);
}

} // namespace xmclrt
