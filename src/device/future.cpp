#include "device/callback_thread.hpp"
#include "device/commands.hpp"
#include "device/future_state.hpp"
#include "ir/fail.hpp"

#include <thread>

namespace xmclrt {

Future::State::State(EventHandle first, EventHandle last, Operands operands)
    : first_(std::move(first)), last_(std::move(last)), operands_(std::move(operands))
{
}

Future::State::~State()
{
    const cl_event event = last();
    if (operands_)
        clWaitForEvents(1, &event);
    try
    {
        if (!wasChecked_ && hasEnded())
            throwIfFailed();
    }
    catch (const Error& error)
    {
        reportError(error);
    }
}

bool Future::State::hasEnded()
{
    if (status_ <= CL_COMPLETE)
        return true;
    // A device that is lost may refuse the query itself, and that ends the work too.
    cl_int status = CL_QUEUED;
    const cl_int refusal = clGetEventInfo(last(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
    if (refusal == CL_SUCCESS && status > CL_COMPLETE)
        return false;
    status_ = refusal != CL_SUCCESS ? refusal : status;
    std::atomic_store(&operands_, Operands());
    return true;
}

void Future::State::throwIfFailed()
{
    wasChecked_ = true;
    checkExecution(status_, "an enqueued command");
}

bool Future::isReady() const
{
    return state_->hasEnded();
}

void Future::wait() const
{
    const cl_event last = event();
    const cl_int status = clWaitForEvents(1, &last);
    if (state_->hasEnded())
        state_->throwIfFailed();
    checkExecution(status, "clWaitForEvents");
}

bool Future::waitFor(std::chrono::nanoseconds timeout) const
{
    // OpenCL has no timed wait, and a driver may be slow to call back.
    using namespace std::chrono_literals;
    const auto start = std::chrono::steady_clock::now();
    while (!state_->hasEnded())
    {
        const std::chrono::nanoseconds waited = std::chrono::steady_clock::now() - start;
        if (waited >= timeout)
            return false;
        std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>({waited / 8, 1ms, timeout - waited}));
    }
    state_->throwIfFailed();
    return true;
}

std::chrono::nanoseconds Future::deviceTime() const
{
    wait();
    if (state_->first() == nullptr)
        return {};
    return std::chrono::nanoseconds(nanosecondsAt(event(), CL_PROFILING_COMMAND_END) -
                                    nanosecondsAt(state_->first(), CL_PROFILING_COMMAND_START));
}

void Future::onCompletion(std::function<void(const Future&)> callback) const
{
    if (!callback)
        fail(ErrorCode::InvalidArgument, "the completion callback is empty");
    callWhenEnded(event(), [future = *this, callback = std::move(callback)] {
        // A driver may call back just before it changes the event's status.
        const cl_event last = future.event();
        clWaitForEvents(1, &last);
        callback(future);
    });
}

cl_event Future::event() const
{
    return state_->last();
}

} // namespace xmclrt
