// Decides which frames run when, and where. One lock guards all of it, and is never held while waiting for a device.
#include "xmclrt/scheduler.hpp"

#include "exec/scheduler/failure.hpp"
#include "exec/scheduler/lane.hpp"
#include "ir/addressing.hpp"
#include "ir/fail.hpp"

#include <algorithm>
#include <thread>

namespace xmclrt {
namespace {

using namespace exec;
using Lock = std::unique_lock<std::mutex>;
using Outcome = Ticket::State::Outcome;

struct Batch
{
    Lane& lane;
    std::list<WaitingFrame> frames{};
    std::optional<BatchRun> run{};
    std::optional<Error> failure{};
};

struct Worker;

/// The graphs of one priority on one device, with a thread that starts their batches and one that ends them. So nothing
/// of a lower priority stands in their way on the host.
struct Track
{
    Track(Worker& device, const std::shared_ptr<Context>& context, int level)
        : worker(device), priority(level), computeQueue(context), readQueue(context)
    {
    }

    Worker& worker;
    int priority;
    Queue computeQueue;
    Queue readQueue;
    LaunchGate gate;

    /// Its batches on the device.
    int running = 0;
    std::deque<Batch> started;
    std::condition_variable mayStart;
    std::condition_variable mayEnd;
    std::thread starter;
    std::thread ender;
};

/// One device.
struct Worker
{
    std::shared_ptr<Context> context;
    int maxBatch;
    std::list<Lane> lanes{};
    /// By priority.
    std::map<int, Track> tracks{};
    /// The frames that it has been chosen for and has not finished.
    int load = 0;

    void wakeStarters()
    {
        for (auto& [priority, track] : tracks)
            track.mayStart.notify_one();
    }
};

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
                2 * workers_.emplace_back(Worker{context, options.maxBatch > 0 ? options.maxBatch : usual}).maxBatch;
        }
        options_.capacity = options.capacity > 0 ? options.capacity : std::max(twoBatchesEach, 16);
    }

    Impl(const Impl&) = delete;
    Impl& operator=(const Impl&) = delete;

    ~Impl()
    {
        Lock lock(mutex_);
        isStopping_ = true;
        for (Worker& worker : workers_)
            worker.wakeStarters();
        lock.unlock();
        for (Worker& worker : workers_)
            for (auto& [priority, track] : worker.tracks)
            {
                track.starter.join();
                track.mayEnd.notify_one();
                track.ender.join();
            }
    }

    int add(const std::shared_ptr<const Model>& model, const GraphOptions& options, int priority)
    {
        ScheduledGraph graph{priority, std::make_shared<Graph>(model, workers_[0].context, options), {}};
        for (const Worker& worker : workers_)
            graph.pipelines.push_back(std::make_unique<Pipeline>(model, worker.context, options, worker.maxBatch));
        const Lock lock(mutex_);
        for (Worker& worker : workers_)
            if (const auto [entry, isNew] = worker.tracks.try_emplace(priority, worker, worker.context, priority);
                isNew)
            {
                entry->second.starter = std::thread(&Impl::startBatches, this, std::ref(entry->second));
                entry->second.ender = std::thread(&Impl::endBatches, this, std::ref(entry->second));
            }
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
        Track& track = worker.tracks.at(graph.priority);
        ++worker.load;
        lock.unlock();
        try
        {
            const auto ticket = std::make_shared<Ticket::State>(stream, tag);
            stage(track, graph, *graph.pipelines[index], ticket, source);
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

    void stage(Track& track, ScheduledGraph& graph, Pipeline& pipeline, const std::shared_ptr<Ticket::State>& ticket,
               const FrameSource& source)
    {
        Worker& worker = track.worker;
        Sampler& sampler = pipeline.sampler();
        const Frame frame = source.bind(worker.context, sampler.queue());
        const auto [slotType, region] = sampler.place(frame);
        if (source.queue != nullptr)
        {
            track.gate.pass();
            finish(source.queue);
        }
        Lock lock(mutex_);
        Lane& lane = laneFor(worker.lanes, graph, pipeline, slotType, options_.capacity + 2 * worker.maxBatch);
        std::list<WaitingFrame> own{{{takeSlot(lock, lane), {frame.width, frame.height}, region}, ticket, {}}};
        lock.unlock();

        const auto failure = failureOf([&] { sampler.sample(frame, lane.slot(own.front().staged.slot), track.gate); });
        lock.lock();
        if (failure)
        {
            --graph.waiting;
            freeSlots(lane, own);
            throw Error(*failure);
        }
        own.front().since = Clock::now();
        graph.streams.add(own.front());
        lane.frames.splice(lane.frames.end(), own);
        track.mayStart.notify_one();
        if (options_.dropsOldest)
            hasRoom_.notify_all();
    }

    int32_t takeSlot(Lock& lock, Lane& lane)
    {
        ++lane.visitors;
        while (lane.freeSlots.empty() || lane.graph.waiting >= options_.capacity)
            if (!options_.dropsOldest || !dropOldest(lane))
                hasRoom_.wait(lock);
        --lane.visitors;
        ++lane.graph.waiting;
        const int32_t slot = lane.freeSlots.back();
        lane.freeSlots.pop_back();
        return slot;
    }

    /// Drops the oldest frame that keeps one out of this lane, if there is any.
    bool dropOldest(const Lane& crowded)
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
        --oldest->graph.waiting;
        --owner->load;
        oldest->graph.streams.settle(dropped.front(), Ticket::State::Dropped{});
        freeSlots(*oldest, dropped);
        owner->wakeStarters();
        return true;
    }

    void freeSlots(Lane& lane, const std::list<WaitingFrame>& frames)
    {
        for (const WaitingFrame& frame : frames)
            lane.freeSlots.push_back(frame.staged.slot);
        hasRoom_.notify_all();
    }

    /// A batch waits for a frame of each stream that is live, since more are not to be expected.
    int64_t wantedBatch(const Worker& worker, ScheduledGraph& graph, Clock::time_point now) const
    {
        const int64_t live = graph.streams.countLive(now);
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

    /// The highest priority starts beside whatever runs, and a second batch of its own keeps the device busy between
    /// two. All others wait for an idle device, so that it never has more than one batch to share with.
    static bool hasRoomOnDevice(const Track& track, const Lane& lane)
    {
        const std::map<int, Track>& tracks = track.worker.tracks;
        if (track.priority != tracks.rbegin()->first)
            return std::all_of(tracks.begin(), tracks.end(),
                               [](const auto& entry) { return entry.second.running == 0; });
        return track.running == 0 ||
               (track.running == 1 && static_cast<int>(lane.frames.size()) >= track.worker.maxBatch);
    }

    void startBatches(Track& track)
    {
        Lock lock(mutex_);
        while (!isStopping_ || track.worker.load > 0)
        {
            const auto [lane, due] = nextLane(track.worker);
            if (lane == nullptr || lane->graph.priority != track.priority || !hasRoomOnDevice(track, *lane))
                track.mayStart.wait(lock);
            else if (due > Clock::now())
                track.mayStart.wait_until(lock, due);
            else
                startBatch(lock, track, *lane);
        }
    }

    void startBatch(Lock& lock, Track& track, Lane& lane)
    {
        Batch batch{lane};
        const int count = std::min(static_cast<int>(lane.frames.size()), track.worker.maxBatch);
        batch.frames.splice(batch.frames.end(), lane.frames, lane.frames.begin(),
                            std::next(lane.frames.begin(), count));
        lane.graph.waiting -= count;
        ++track.running;
        hasRoom_.notify_all();
        lock.unlock();

        track.gate.close();
        batch.failure = failureOf([&] {
            std::vector<const StagedFrame*> staged;
            for (const WaitingFrame& frame : batch.frames)
                staged.push_back(&frame.staged);
            batch.run = lane.pipeline.run(track.computeQueue, lane.allSlots(), staged);
        });
        track.gate.open();
        lock.lock();
        track.started.push_back(std::move(batch));
        track.mayEnd.notify_one();
    }

    void endBatches(Track& track)
    {
        Lock lock(mutex_);
        while (true)
        {
            track.mayEnd.wait(lock, [&] { return !track.started.empty() || (isStopping_ && track.worker.load == 0); });
            if (track.started.empty())
                return;
            std::optional<Batch> batch = std::move(track.started.front());
            track.started.pop_front();
            lock.unlock();
            endBatch(track, *batch);
            batch.reset();
            lock.lock();
        }
    }

    void endBatch(Track& track, Batch& batch)
    {
        if (batch.run)
            batch.failure = failureOf([&] { batch.run->end.wait(); });
        if (batch.failure)
            clFinish(track.computeQueue.handle());

        // The next batch can start while this one is read.
        ScheduledGraph& graph = batch.lane.graph;
        const Pipeline& pipeline = batch.lane.pipeline;
        Lock lock(mutex_);
        --track.running;
        freeSlots(batch.lane, batch.frames);
        track.worker.wakeStarters();
        lock.unlock();

        track.gate.pass();
        std::vector<FrameResult> results;
        if (!batch.failure)
            batch.failure = failureOf(
                [&] { results = pipeline.resultsOf(track.readQueue.handle(), *batch.run, batch.frames.size()); });
        lock.lock();
        auto result = results.begin();
        for (const WaitingFrame& frame : batch.frames)
            graph.streams.settle(frame, batch.failure ? Outcome(*batch.failure) : Outcome(std::move(*result++)));
        track.worker.load -= static_cast<int>(batch.frames.size());
        if (isStopping_)
            track.worker.wakeStarters();
    }

    SchedulerOptions options_;
    std::mutex mutex_;
    std::condition_variable hasRoom_;
    std::deque<ScheduledGraph> graphs_;
    std::deque<Worker> workers_;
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
