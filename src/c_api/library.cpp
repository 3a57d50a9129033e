// Initialisation, errors and reference counts.
#include "c_api/handles.hpp"

#include <utility>

namespace xmclrt::c_api {
namespace {

static_assert(XMCL_INVALID_ARGUMENT == -1 - static_cast<int>(ErrorCode::InvalidArgument) &&
              XMCL_DEVICE_FAILURE == -1 - static_cast<int>(ErrorCode::DeviceFailure));

std::mutex libraryMutex;
std::atomic<int> users = 0;
/// What this API has published. Another may have withdrawn it since, and put something else under the id.
std::map<int64_t, std::weak_ptr<Graph>> published;
thread_local std::string lastError;

xmcl_status note(ErrorCode code, const char* message) noexcept
{
    try
    {
        lastError = message;
        reportError({code, lastError});
    }
    catch (const std::bad_alloc&)
    {
        lastError.clear();
    }
    return statusOf(code);
}

} // namespace

xmcl_status statusOf(ErrorCode code)
{
    return static_cast<xmcl_status>(-1 - static_cast<int>(code));
}

ErrorCode codeOf(xmcl_status status)
{
    const bool isError = status <= XMCL_INVALID_ARGUMENT && status >= XMCL_DEVICE_FAILURE;
    return isError ? static_cast<ErrorCode>(-1 - status) : ErrorCode::InvalidArgument;
}

xmcl_status guardAlways(const std::function<xmcl_status()>& body) noexcept
{
    try
    {
        return body();
    }
    catch (const Error& error)
    {
        return note(error.code(), error.what());
    }
    catch (const std::bad_alloc&)
    {
        return note(ErrorCode::OutOfMemory, "the host is out of memory");
    }
    catch (const std::exception& error)
    {
        return note(ErrorCode::InvalidOperation, error.what());
    }
    catch (...)
    {
        return note(ErrorCode::InvalidOperation, "a callback threw an exception");
    }
}

void requireInitialised()
{
    if (users == 0)
        fail(ErrorCode::Uninitialised, "call xmcl_init first");
}

void withdrawAtUninit(int64_t id, const std::shared_ptr<Graph>& graph)
{
    const std::lock_guard lock(libraryMutex);
    published[id] = graph;
}

} // namespace xmclrt::c_api

using namespace xmclrt;
using namespace xmclrt::c_api;

xmcl_status xmcl_init()
{
    const std::lock_guard lock(libraryMutex);
    ++users;
    return XMCL_OK;
}

xmcl_status xmcl_uninit()
{
    return guardAlways([] {
        std::unique_lock lock(libraryMutex);
        requireInitialised();
        if (--users > 0)
            return XMCL_OK;
        const auto own = std::exchange(published, {});
        lock.unlock();
        for (const auto& [id, graph] : own)
            if (const std::shared_ptr<Graph> living = graph.lock(); living && findGraph(id) == living)
                withdrawGraph(id);
        flushCallbacks();
        return XMCL_OK;
    });
}

const char* xmcl_last_error()
{
    return lastError.c_str();
}

xmcl_status xmcl_set_error_callback(xmcl_error_callback callback, void* user_data)
{
    return guardAlways([&] {
        const auto forward = [=](const Error& error) { callback(statusOf(error.code()), error.what(), user_data); };
        setErrorCallback(callback != nullptr ? forward : std::function<void(const Error&)>());
        return XMCL_OK;
    });
}

void xmcl_retain(void* handle)
{
    if (handle != nullptr)
        ++static_cast<Counted*>(handle)->references;
}

void xmcl_release(void* handle)
{
    if (auto* counted = static_cast<Counted*>(handle); counted != nullptr && --counted->references == 0)
        delete counted;
}
