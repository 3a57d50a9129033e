#pragma once

#include <nlohmann/json.hpp>

namespace xmcl_command {

using Json = nlohmann::ordered_json;

/// Names come from files and drivers, and need not be valid UTF-8.
inline std::string toText(const Json& json)
{
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

} // namespace xmcl_command
