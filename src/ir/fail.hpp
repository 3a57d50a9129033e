#pragma once

#include "xmclrt/error.hpp"

#include <fmt/core.h>

namespace xmclrt {

template <typename... Args>
[[noreturn]] void fail(ErrorCode code, fmt::format_string<Args...> message, Args&&... args)
{
    throw Error(code, fmt::format(message, std::forward<Args>(args)...));
}

/// Calls `action`, and starts the message of its error with what that was about.
template <typename Action>
auto withSubject(const std::string& subject, Action action)
{
    try
    {
        return action();
    }
    catch (const Error& error)
    {
        fail(error.code(), "{}: {}", subject, error.what());
    }
}

} // namespace xmclrt
