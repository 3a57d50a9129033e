// Where frames wait for their batch. The scheduler's lock guards all of it.
#pragma once

#include "exec/scheduler/pipeline.hpp"
#include "exec/scheduler/ticket.hpp"

#include <deque>
#include <list>

namespace xmclrt::exec {

using Clock = std::chrono::steady_clock;

struct WaitingFrame
{
    StagedFrame staged;
    std::shared_ptr<Ticket::State> ticket;
    Clock::time_point since;
};

/// Releases each stream's tickets in the order of their frames.
class Streams
{
public:
    void add(const WaitingFrame& frame);
    /// Releases the frame's ticket, and those that waited for it, unless an earlier one of its stream is still open.
    void settle(const WaitingFrame& frame, Ticket::State::Outcome outcome);
    /// Counts those that have submitted lately, and forgets the others once they have no frames.
    int64_t countLive(Clock::time_point now);

private:
    struct Stream
    {
        Clock::time_point lastSubmission;
        /// The oldest comes first.
        std::deque<std::shared_ptr<Ticket::State>> unreleased;
    };
    std::map<int64_t, Stream> streams_;
};

struct ScheduledGraph
{
    int priority = 0;
    std::shared_ptr<const Graph> description;
    /// By device.
    std::vector<std::unique_ptr<Pipeline>> pipelines;
    Streams streams{};
    /// The frames that have a slot and no batch.
    int waiting = 0;
};

/// The frames that can share a batch: those of one graph on one device whose inputs have one size.
struct Lane
{
    ScheduledGraph& graph;
    Pipeline& pipeline;
    TensorType slotType;
    Buffer memory;
    std::vector<int32_t> freeSlots;
    std::list<WaitingFrame> frames{};
    /// The threads that are about to take a slot.
    int visitors = 0;

    int64_t slotCount() const { return static_cast<int64_t>(memory.bytes() / slotType.bytes()); }
    bool isIdle() const { return visitors == 0 && static_cast<int64_t>(freeSlots.size()) == slotCount(); }
    DeviceTensor slot(int32_t index) const { return {slotType, memory.handle(), index * slotType.bytes(), {}}; }
    DeviceTensor allSlots() const;
};

/// Finds the lane among those of one device or, with at most `mostSlots`, adds it in place of one that is idle.
Lane& laneFor(std::list<Lane>& lanes, ScheduledGraph& graph, Pipeline& pipeline, const TensorType& slotType,
              int mostSlots);

} // namespace xmclrt::exec
