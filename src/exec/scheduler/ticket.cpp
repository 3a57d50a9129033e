#include "exec/scheduler/ticket.hpp"

#include "device/callback_thread.hpp"
#include "ir/fail.hpp"

namespace xmclrt {

Ticket::State::~State()
{
    if (const Error* error = outcome ? std::get_if<Error>(&*outcome) : nullptr; error != nullptr && !wasChecked_)
        callSoon([unseen = *error] { reportError(unseen); });
}

void Ticket::State::release()
{
    const std::lock_guard lock(mutex_);
    isReleased_ = true;
    for (Callback& callback : callbacks_)
        post(std::move(callback));
    callbacks_.clear();
    released_.notify_all();
}

void Ticket::State::post(Callback callback)
{
    callSoon([ticket = Ticket(shared_from_this()), callback = std::move(callback)] { callback(ticket); });
}

void Ticket::State::throwIfFailed()
{
    wasChecked_ = true;
    if (const auto* error = std::get_if<Error>(&*outcome))
        throw Error(*error);
}

int64_t Ticket::stream() const
{
    return state_->stream;
}

int64_t Ticket::tag() const
{
    return state_->tag;
}

bool Ticket::isReady() const
{
    const std::lock_guard lock(state_->mutex_);
    return state_->isReleased_;
}

void Ticket::wait() const
{
    std::unique_lock lock(state_->mutex_);
    state_->released_.wait(lock, [&] { return state_->isReleased_; });
    state_->throwIfFailed();
}

bool Ticket::waitFor(std::chrono::nanoseconds timeout) const
{
    std::unique_lock lock(state_->mutex_);
    if (!state_->released_.wait_for(lock, timeout, [&] { return state_->isReleased_; }))
        return false;
    state_->throwIfFailed();
    return true;
}

bool Ticket::wasDropped() const
{
    wait();
    return std::holds_alternative<State::Dropped>(*state_->outcome);
}

const FrameResult& Ticket::result() const
{
    if (wasDropped())
        fail(ErrorCode::InvalidOperation, "the frame with the tag {} was dropped to make room, and has no results",
             tag());
    return std::get<FrameResult>(*state_->outcome);
}

void Ticket::onCompletion(std::function<void(const Ticket&)> callback) const
{
    const std::lock_guard lock(state_->mutex_);
    if (state_->isReleased_)
        state_->post(std::move(callback));
    else
        state_->callbacks_.push_back(std::move(callback));
}

} // namespace xmclrt
