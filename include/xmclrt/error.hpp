#pragma once

#include <functional>
#include <stdexcept>
#include <string>

namespace xmclrt {

enum class ErrorCode
{
    InvalidArgument,
    /// The arguments are fine, but the object's state does not allow the call.
    InvalidOperation,
    OutOfMemory,
    Unsupported,
    /// Only from the C API, outside xmcl_init and xmcl_uninit.
    Uninitialised,
    /// The context cannot be used any more.
    DeviceLost,
    BadModel,
    NoDevice,
    /// The message has the compiler's log.
    BuildFailed,
    DeviceFailure
};

/// The one exception that the runtime throws. Its message names the cause and, where there is one, the remedy.
class Error : public std::runtime_error
{
public:
    Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

    ErrorCode code() const { return code_; }

private:
    ErrorCode code_;
};

/// Installs the process's one error callback, or with an empty function removes it. It may be called on any thread.
void setErrorCallback(std::function<void(const Error&)> callback);

/// Tells that callback of an error that leaves the library, or that no one is left to receive.
void reportError(const Error& error) noexcept;

} // namespace xmclrt
