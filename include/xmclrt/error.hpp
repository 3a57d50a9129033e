#pragma once

#include <stdexcept>
#include <string>

namespace xmclrt {

enum class ErrorCode
{
    InvalidArgument,
    BadModel,
    Unsupported,
    OutOfMemory,
    NoDevice,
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

} // namespace xmclrt
