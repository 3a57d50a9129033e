#pragma once

#include <string_view>

namespace xmclrt::import {

/// Throws if the file is one of the things that people mistake for a model, and says what to do about it.
void refuseForeignFormat(std::string_view file);

} // namespace xmclrt::import
