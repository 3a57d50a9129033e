#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>

namespace xmclrt::exec {

/// Keeps the other threads of a priority away from the driver while a batch is launched. A driver has one lock, and
/// each launch takes twice as long if other threads are waiting for that.
class LaunchGate
{
public:
    /// It opens by itself soon after, so that nobody waits for kernels to be compiled.
    void close()
    {
        const std::lock_guard lock(mutex_);
        opensAt_ = Clock::now() + std::chrono::milliseconds(2);
    }

    void open()
    {
        const std::lock_guard lock(mutex_);
        opensAt_ = {};
        opened_.notify_all();
    }

    void pass()
    {
        std::unique_lock lock(mutex_);
        if (const Clock::time_point deadline = opensAt_; deadline > Clock::now())
            opened_.wait_until(lock, deadline, [&] { return opensAt_ != deadline; });
    }

private:
    using Clock = std::chrono::steady_clock;

    std::mutex mutex_;
    std::condition_variable opened_;
    Clock::time_point opensAt_;
};

} // namespace xmclrt::exec
