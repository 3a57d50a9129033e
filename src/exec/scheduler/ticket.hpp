#pragma once

#include "xmclrt/error.hpp"
#include "xmclrt/scheduler.hpp"

#include <atomic>
#include <condition_variable>

namespace xmclrt {

class Ticket::State : public std::enable_shared_from_this<State>
{
public:
    struct Dropped
    {
    };
    using Outcome = std::variant<FrameResult, Dropped, Error>;

    State(int64_t streamNumber, int64_t userTag) : stream(streamNumber), tag(userTag) {}
    State(const State&) = delete;
    State& operator=(const State&) = delete;
    /// Reports a failure that no one has seen.
    ~State();

    /// The scheduler sets it, and then releases it once the stream's earlier frames are released.
    std::optional<Outcome> outcome;
    void release();

    const int64_t stream;
    const int64_t tag;

private:
    friend class Ticket;
    using Callback = std::function<void(const Ticket&)>;

    void post(Callback callback);
    void throwIfFailed();

    std::mutex mutex_;
    std::condition_variable released_;
    bool isReleased_ = false;
    std::atomic<bool> wasChecked_ = false;
    std::vector<Callback> callbacks_;
};

} // namespace xmclrt
