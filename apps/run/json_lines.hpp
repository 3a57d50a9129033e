#pragma once

#include <nlohmann/json_fwd.hpp>

#include <fstream>
#include <string>

namespace xmcl_command {

/// A file with one JSON value a line. Its first line creates it.
class JsonLines
{
public:
    static constexpr const char* standardOutput = "-";

    explicit JsonLines(std::string path) : path_(std::move(path)) {}

    /// Flushes, so that a reader can follow the file.
    void write(const nlohmann::ordered_json& record);

private:
    std::string path_;
    std::ofstream file_;
};

} // namespace xmcl_command
