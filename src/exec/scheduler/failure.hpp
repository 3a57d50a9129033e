#pragma once

#include "xmclrt/error.hpp"

#include <optional>

namespace xmclrt::exec {

/// Whatever `action` throws, as the failure of some frames.
template <typename Action>
std::optional<Error> failureOf(Action action)
{
    try
    {
        action();
        return std::nullopt;
    }
    catch (const Error& error)
    {
        return error;
    }
    catch (const std::bad_alloc&)
    {
        return Error(ErrorCode::OutOfMemory, "the host is out of memory");
    }
    catch (const std::exception& error)
    {
        return Error(ErrorCode::InvalidOperation, error.what());
    }
}

} // namespace xmclrt::exec
