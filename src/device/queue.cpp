#include "device/commands.hpp"
#include "device/future_state.hpp"
#include "ir/fail.hpp"

#include <deque>
#include <mutex>

namespace xmclrt {

class Queue::Impl
{
public:
    Impl(std::shared_ptr<Context> owner, QueueHandle handle) : context(std::move(owner)), queue(std::move(handle)) {}

    /// An adopted queue may have no profiling. Its timed work then goes through a second queue.
    cl_command_queue timedQueue()
    {
        std::call_once(timingChosen_, [this] {
            if ((properties() & CL_QUEUE_PROFILING_ENABLE) == 0)
                companion_ = createProfilingQueue(*context);
        });
        return companion_ ? companion_.get() : queue.get();
    }

    cl_command_queue_properties properties() const
    {
        return property<cl_command_queue_properties>(clGetCommandQueueInfo, queue.get(), CL_QUEUE_PROPERTIES);
    }

    Future keep(EventHandle first, EventHandle last, Operands operands)
    {
        Future future(std::make_shared<Future::State>(std::move(first), std::move(last), std::move(operands)));
        dropEnded();
        const std::lock_guard lock(mutex_);
        running_.push_back(future);
        return future;
    }

    void dropEnded()
    {
        // Operands are the caller's objects, so they are let go outside the lock.
        for (auto oldest = findOldest(); oldest && oldest->isReady(); oldest = findOldest())
        {
            const std::lock_guard lock(mutex_);
            if (!running_.empty() && running_.front().state_ == oldest->state_)
                running_.pop_front();
        }
    }

    const std::shared_ptr<Context> context;
    const QueueHandle queue;

private:
    std::optional<Future> findOldest()
    {
        const std::lock_guard lock(mutex_);
        return running_.empty() ? std::nullopt : std::optional(running_.front());
    }

    std::once_flag timingChosen_;
    QueueHandle companion_;
    std::mutex mutex_;
    std::deque<Future> running_;
};

Queue::Queue(std::shared_ptr<Context> context) : impl_(std::make_shared<Impl>(context, createProfilingQueue(*context)))
{
}

Queue::Queue(std::shared_ptr<Context> context, cl_command_queue queue)
    : impl_(std::make_shared<Impl>(std::move(context), retain(queue)))
{
    if (property<cl_context>(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT) != impl_->context->handle() ||
        property<cl_device_id>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE) != impl_->context->device().handle)
        fail(ErrorCode::InvalidArgument, "the queue belongs to another context or device");
    if ((impl_->properties() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0)
        fail(ErrorCode::InvalidArgument, "the queue must be in-order");
}

const std::shared_ptr<Context>& Queue::context() const
{
    return impl_->context;
}

cl_command_queue Queue::handle() const
{
    return impl_->queue.get();
}

void Queue::barrier(const std::vector<Future>& futures) const
{
    enqueueWait(handle(), futures);
}

void enqueueWait(cl_command_queue queue, const std::vector<Future>& futures)
{
    const auto context = property<cl_context>(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);
    std::vector<cl_event> events;
    for (const Future& future : futures)
    {
        // Some drivers never start work that waits for an event that has failed already.
        if (future.isReady() || property<cl_context>(clGetEventInfo, future.event(), CL_EVENT_CONTEXT) != context)
            future.wait();
        else
            events.push_back(future.event());
    }
    enqueueBarrier(queue, events);
}

void Queue::sync() const
{
    finish(handle());
    impl_->dropEnded();
}

void Queue::releaseEnded() const
{
    impl_->dropEnded();
}

Future Queue::marker(Operands operands) const
{
    return impl_->keep(nullptr, enqueueMarker(handle()), std::move(operands));
}

Future Queue::submit(const std::function<void(Commands&)>& enqueue, Operands operands) const
{
    Commands commands{impl_->timedQueue(), Commands::Timing::Ends};
    const bool takesDetour = commands.queue != handle();
    try
    {
        if (takesDetour)
            enqueueBarrier(commands.queue, {enqueueMarker(handle()).get()});
        enqueue(commands);
        if (commands.events.empty())
            return marker(std::move(operands));

        const cl_event last = commands.events.back().get();
        check(clFlush(commands.queue), "clFlush");
        if (takesDetour)
            enqueueBarrier(handle(), {last});
        check(clRetainEvent(last), "clRetainEvent");
        return impl_->keep(std::move(commands.events.front()), EventHandle(last), std::move(operands));
    }
    catch (...)
    {
        clFinish(commands.queue);
        throw;
    }
}

} // namespace xmclrt
