#include "xmclrt/error.hpp"

#include <memory>

namespace xmclrt {
namespace {

using Callback = std::function<void(const Error&)>;

/// Never destroyed, since a graph that is itself a static may report an error while the process ends.
std::shared_ptr<const Callback>& installed()
{
    static auto* const callback = new std::shared_ptr<const Callback>;
    return *callback;
}

} // namespace

void setErrorCallback(Callback callback)
{
    std::atomic_store(&installed(), callback ? std::make_shared<const Callback>(std::move(callback)) : nullptr);
}

void reportError(const Error& error) noexcept
{
    thread_local bool isReporting = false;
    const std::shared_ptr<const Callback> callback = std::atomic_load(&installed());
    if (!callback || isReporting)
        return;
    isReporting = true;
    try
    {
        (*callback)(error);
    }
    catch (...)
    {
        // The error that is being reported still has to reach its caller.
    }
    isReporting = false;
}

} // namespace xmclrt
