#include "labels.hpp"

#include "files.hpp"

#include <sstream>
#include <stdexcept>

namespace xmcl_command {

std::vector<std::string> readLabels(const std::string& path)
{
    constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
    std::string text = readFile(path);
    if (text.find('\0') != std::string::npos)
        throw std::runtime_error("the labels file '" + path + "' is not UTF-8 text");
    if (text.compare(0, byteOrderMark.size(), byteOrderMark) == 0)
        text.erase(0, byteOrderMark.size());

    std::vector<std::string> labels;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);)
        labels.push_back(line.erase(line.find_last_not_of(" \t\r") + 1));
    while (!labels.empty() && labels.back().empty())
        labels.pop_back();
    if (labels.empty())
        throw std::runtime_error("the labels file '" + path + "' is empty; write one label a line");
    return labels;
}

} // namespace xmcl_command
