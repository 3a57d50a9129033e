#include "vision/metadata.hpp"

#include <cstdio>

namespace xmclrt::vision {

std::vector<std::string> classNamesIn(const ModelInfo& model)
{
    const auto entry = model.metadata.find("names");
    if (entry == model.metadata.end())
        return {};
    const std::string& text = entry->second;
    std::vector<std::string> names;
    for (std::size_t at = text.find_first_of("'\""); at != std::string::npos; at = text.find_first_of("'\"", at + 1))
    {
        const char quote = text[at];
        std::string name;
        while (++at < text.size() && text[at] != quote)
            name += text[at] == '\\' && at + 1 < text.size() ? text[++at] : text[at];
        if (at == text.size())
            return {};
        // JSON quotes its keys too.
        if (const std::size_t next = text.find_first_not_of(' ', at + 1);
            next == std::string::npos || text[next] != ':')
            names.push_back(std::move(name));
    }
    return names;
}

std::optional<std::pair<int, int>> keypointShapeIn(const ModelInfo& model)
{
    const auto entry = model.metadata.find("kpt_shape");
    std::pair<int, int> shape;
    if (entry == model.metadata.end() ||
        std::sscanf(entry->second.c_str(), "%*1[[(] %4d , %1d", &shape.first, &shape.second) != 2 || shape.first < 1 ||
        (shape.second != 2 && shape.second != 3))
        return std::nullopt;
    return shape;
}

} // namespace xmclrt::vision
