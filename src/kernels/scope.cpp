#include "kernels/scope.hpp"

#include "ir/text.hpp"

#include <fmt/core.h>

#include <set>
#include <sstream>

namespace xmclrt::kernels {
namespace {

bool startsWith(const std::string& line, const char* start)
{
    return line.rfind(start, 0) == 0;
}

/// The word before the first bracket or semicolon that is not part of a type. Empty if there is none.
std::string declaredName(const std::string& line)
{
    const std::string plain = replaceAll(replaceAll(line, "WIDE(", ""), "__attribute__((", "");
    const std::size_t end = plain.find_first_of("([;");
    if (end == std::string::npos)
        return "";
    const std::size_t start = plain.find_last_of(" *", end) + 1;
    return plain.substr(start, end - start);
}

} // namespace

std::string inOwnScope(const std::string& source, const std::string& suffix)
{
    const std::string define = "#define ";
    std::set<std::string> names;
    std::set<std::string> macros;
    std::istringstream lines(source);
    for (std::string line; std::getline(lines, line);)
    {
        if (startsWith(line, define.c_str()))
            macros.insert(line.substr(define.size(), line.find_first_of(" (", define.size()) - define.size()));
        for (const char* start : {"INLINE ", "static ", "typedef ", "__constant ", "} "})
            if (startsWith(line, start))
                names.insert(declaredName(line));
    }
    names.erase("");

    std::string scoped;
    for (const std::string& name : names)
        scoped += fmt::format("#define {0} {0}{1}\n", name, suffix);
    scoped += source;
    macros.merge(names);
    for (const std::string& macro : macros)
        scoped += fmt::format("#undef {}\n", macro);
    return scoped;
}

} // namespace xmclrt::kernels
