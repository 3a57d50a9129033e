#pragma once

#include "xmclrt/error.hpp"

#include <fmt/core.h>

namespace xmclrt {

template <typename... Args>
[[noreturn]] void fail(ErrorCode code, fmt::format_string<Args...> message, Args&&... args)
{
    throw Error(code, fmt::format(message, std::forward<Args>(args)...));
}

} // namespace xmclrt
