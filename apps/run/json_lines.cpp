#include "json_lines.hpp"

#include <nlohmann/json.hpp>

#include <cerrno>
#include <iostream>
#include <system_error>

namespace xmcl_command {

void JsonLines::write(const nlohmann::ordered_json& record)
{
    // A label need not be valid UTF-8, but JSON must be.
    const std::string line = record.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
    const bool toStandardOutput = path_ == standardOutput;
    if (!toStandardOutput && !file_.is_open())
        file_.open(path_, std::ios::binary);
    if (!((toStandardOutput ? std::cout : file_) << line << std::endl))
        throw std::system_error(errno, std::generic_category(), "cannot write '" + path_ + "'");
}

} // namespace xmcl_command
