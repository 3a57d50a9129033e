#include "exec/scheduler/lane.hpp"

#include <algorithm>
#include <numeric>

namespace xmclrt::exec {
namespace {

/// A stream that has been silent this long is not waited for.
constexpr auto silence = std::chrono::milliseconds(250);
constexpr std::size_t mostSlotBytes = std::size_t{256} << 20;
constexpr int mostIdleLanes = 4;

} // namespace

void Streams::add(const WaitingFrame& frame)
{
    Stream& stream = streams_[frame.ticket->stream];
    stream.lastSubmission = frame.since;
    stream.unreleased.push_back(frame.ticket);
}

void Streams::settle(const WaitingFrame& frame, Ticket::State::Outcome outcome)
{
    frame.ticket->outcome = std::move(outcome);
    auto& unreleased = streams_.at(frame.ticket->stream).unreleased;
    for (; !unreleased.empty() && unreleased.front()->outcome; unreleased.pop_front())
        unreleased.front()->release();
}

int64_t Streams::countLive(Clock::time_point now)
{
    int64_t live = 0;
    for (auto entry = streams_.begin(); entry != streams_.end();)
    {
        const bool isLive = now - entry->second.lastSubmission < silence;
        live += isLive ? 1 : 0;
        entry = isLive || !entry->second.unreleased.empty() ? std::next(entry) : streams_.erase(entry);
    }
    return live;
}

DeviceTensor Lane::allSlots() const
{
    DeviceTensor all = slot(0);
    all.type.shape[0] = slotCount();
    return all;
}

Lane& laneFor(std::list<Lane>& lanes, ScheduledGraph& graph, Pipeline& pipeline, const TensorType& slotType,
              int mostSlots)
{
    for (Lane& lane : lanes)
        if (&lane.graph == &graph && lane.slotType == slotType)
            return lane;
    const auto isSpare = [&](const Lane& lane) { return &lane.graph == &graph && lane.isIdle(); };
    if (std::count_if(lanes.begin(), lanes.end(), isSpare) >= mostIdleLanes)
        lanes.erase(std::find_if(lanes.begin(), lanes.end(), isSpare));

    // The more sizes a graph has, the fewer of its frames each one gets.
    const std::size_t sizes =
        1 + std::count_if(lanes.begin(), lanes.end(), [&](const Lane& lane) { return &lane.graph == &graph; });
    const Context& context = pipeline.context();
    const std::size_t room = std::min<std::size_t>(mostSlotBytes / sizes, context.device().maxAllocationBytes);
    std::vector<int32_t> slots(std::clamp<std::size_t>(room / slotType.bytes(), 1, mostSlots));
    // Slots are taken from the back, and so as few are touched as can be.
    std::iota(slots.rbegin(), slots.rend(), 0);
    return lanes.emplace_back(Lane{graph, pipeline, slotType, Buffer(context, slots.size() * slotType.bytes()), slots});
}

} // namespace xmclrt::exec
