#include "device/callback_thread.hpp"

#include "device/check.hpp"
#include "xmclrt/error.hpp"
#include "xmclrt/queue.hpp"

#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <thread>
#include <utility>

namespace xmclrt {
namespace {

using Task = std::function<void()>;

class CallbackThread
{
public:
    /// Never destroyed, since a driver may call back after the process's statics are gone.
    static CallbackThread& instance()
    {
        static auto* const thread = new CallbackThread;
        return *thread;
    }

    /// Must come before a driver is given a task, so that the thread stops before that driver's statics go.
    void start()
    {
        std::call_once(started_, [this] {
            thread_ = std::thread(&CallbackThread::serve, this);
            std::atexit([] { instance().stop(); });
        });
    }

    void post(Task task)
    {
        const std::lock_guard lock(mutex_);
        tasks_.push_back(std::move(task));
        ++posted_;
        changed_.notify_all();
    }

    void flush()
    {
        std::unique_lock lock(mutex_);
        const uint64_t due = posted_;
        if (!isCurrent)
            changed_.wait(lock, [&] { return done_ >= due || isStopping_; });
    }

private:
    void serve()
    {
        isCurrent = true;
        std::unique_lock lock(mutex_);
        while (true)
        {
            changed_.wait(lock, [&] { return !tasks_.empty() || isStopping_; });
            if (isStopping_)
                return;
            Task task = std::exchange(tasks_.front(), nullptr);
            tasks_.pop_front();
            lock.unlock();
            run(std::exchange(task, nullptr));
            lock.lock();
            ++done_;
            changed_.notify_all();
        }
    }

    static void run(const Task& task)
    {
        try
        {
            task();
        }
        catch (const std::exception& error)
        {
            reportError({ErrorCode::InvalidOperation, std::string("a completion callback threw: ") + error.what()});
        }
        catch (...)
        {
            reportError({ErrorCode::InvalidOperation, "a completion callback threw"});
        }
    }

    void stop()
    {
        {
            const std::lock_guard lock(mutex_);
            isStopping_ = true;
            changed_.notify_all();
        }
        if (!isCurrent)
            thread_.join();
    }

    static inline thread_local bool isCurrent = false;

    std::once_flag started_;
    std::thread thread_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Task> tasks_;
    uint64_t posted_ = 0;
    uint64_t done_ = 0;
    bool isStopping_ = false;
};

void postFromDriver(void* task)
{
    const std::unique_ptr<Task> owned(static_cast<Task*>(task));
    CallbackThread::instance().post(std::exchange(*owned, nullptr));
}

template <typename Register>
void handToDriver(Task task, const char* operation, Register registerTask)
{
    CallbackThread::instance().start();
    auto owned = std::make_unique<Task>(std::move(task));
    check(registerTask(owned.get()), operation);
    static_cast<void>(owned.release());
}

} // namespace

void callSoon(Task task)
{
    CallbackThread::instance().start();
    CallbackThread::instance().post(std::move(task));
}

void callWhenEnded(cl_event event, Task task)
{
    const auto notify = [](cl_event, cl_int, void* posted) { postFromDriver(posted); };
    handToDriver(std::move(task), "clSetEventCallback",
                 [&](Task* posted) { return clSetEventCallback(event, CL_COMPLETE, notify, posted); });
}

void callWhenDeleted(cl_mem buffer, Task task)
{
    const auto notify = [](cl_mem, void* posted) { postFromDriver(posted); };
    handToDriver(std::move(task), "clSetMemObjectDestructorCallback",
                 [&](Task* posted) { return clSetMemObjectDestructorCallback(buffer, notify, posted); });
}

void flushCallbacks()
{
    CallbackThread::instance().flush();
}

} // namespace xmclrt
