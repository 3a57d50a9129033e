#pragma once

#include "xmclrt/context.hpp"

#include <chrono>
#include <functional>

namespace xmclrt {

/// Whatever must stay alive until some work has ended.
using Operands = std::shared_ptr<const void>;

struct Commands;

/// Work that has been enqueued. Copies share it, and any thread may use them.
class Future
{
public:
    /// Whether the work has ended, well or badly.
    bool isReady() const;
    /// These throw if the work has failed.
    void wait() const;
    bool waitFor(std::chrono::nanoseconds timeout) const;
    /// From the start of its first command to the end of its last. Waits.
    std::chrono::nanoseconds deviceTime() const;

    /// Once the work has ended, calls back on a thread that all futures share.
    void onCompletion(std::function<void(const Future&)> callback) const;

    cl_event event() const;

private:
    friend class Queue;
    class State;
    explicit Future(std::shared_ptr<State> state) : state_(std::move(state)) {}

    std::shared_ptr<State> state_;
};

/// An in-order queue that keeps the operands of its work alive. Copies share it, and any thread may use them. The last
/// one waits for the work that no future stands for any more.
class Queue
{
public:
    explicit Queue(std::shared_ptr<Context> context);
    /// Retains the caller's queue.
    Queue(std::shared_ptr<Context> context, cl_command_queue queue);

    const std::shared_ptr<Context>& context() const;
    cl_command_queue handle() const;

    /// Makes later work wait for earlier work, and for these.
    void barrier(const std::vector<Future>& futures = {}) const;
    void sync() const;
    /// Lets go of the operands of work that has ended. Adding work does so too.
    void releaseEnded() const;
    /// Stands for all that was enqueued so far, and has no device time.
    Future marker(Operands operands = {}) const;

    /// Lets `enqueue` add timed commands in this queue's order. If it throws, they have ended before this does.
    Future submit(const std::function<void(Commands&)>& enqueue, Operands operands) const;

private:
    class Impl;
    std::shared_ptr<Impl> impl_;
};

/// Makes a queue's later work wait for futures of any queue. For those of another OpenCL context the caller waits.
/// Throws if one is known to have failed.
void enqueueWait(cl_command_queue queue, const std::vector<Future>& futures);

/// Returns once the completion callbacks that are due have run, and shared memory that is due has been freed.
void flushCallbacks();

} // namespace xmclrt
