#pragma once

#include "device/handles.hpp"
#include "xmclrt/queue.hpp"

#include <atomic>

namespace xmclrt {

class Future::State
{
public:
    /// `first` is null for work that is not timed.
    State(EventHandle first, EventHandle last, Operands operands);
    State(const State&) = delete;
    State& operator=(const State&) = delete;
    /// Waits if it still has operands, and reports a failure that no one has seen.
    ~State();

    cl_event first() const { return first_.get(); }
    cl_event last() const { return last_.get(); }

    /// Lets go of the operands once the work has ended.
    bool hasEnded();
    /// Only after that.
    void throwIfFailed();

private:
    EventHandle first_;
    EventHandle last_;
    Operands operands_;
    std::atomic<cl_int> status_ = CL_QUEUED;
    std::atomic<bool> wasChecked_ = false;
};

} // namespace xmclrt
