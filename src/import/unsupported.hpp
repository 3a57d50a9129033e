#pragma once

#include "ir/fail.hpp"

#include <fmt/format.h>

#include <string>
#include <vector>

namespace xmclrt::import {

/// Throws one error that lists all of these operators and features, if there is any.
inline void refuseUnsupported(const std::vector<std::string>& unsupported)
{
    if (!unsupported.empty())
        fail(ErrorCode::Unsupported,
             "the model uses what xmcl does not support: {}. Export it without these; docs/operators.md and "
             "docs/tflite.md list what "
             "is supported",
             fmt::join(unsupported, ", "));
}

} // namespace xmclrt::import
