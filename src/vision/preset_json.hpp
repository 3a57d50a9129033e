#pragma once

#include "xmclrt/preset.hpp"

namespace xmclrt::vision {

/// The text of a built-in preset. The error for an unknown name lists the known ones.
std::string_view presetJson(const std::string& name);

Preset parsePreset(const std::string& name, std::string_view json);

} // namespace xmclrt::vision
