// Holds the table in docs/operators.md to the operator tables. With XMCL_UPDATE_DOCS set, it rewrites that table first.
#include "import/onnx/operators.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <iterator>

namespace xmclrt::test {
namespace {

constexpr std::string_view tableHead = "| First opset | Operators |\n|---|---|\n";

std::string tableRows()
{
    std::map<std::string, std::vector<std::string>> namesByRow;
    for (const auto& [name, entry] : import::onnx::operators())
    {
        const std::size_t dot = name.rfind('.');
        const bool hasDomain = dot != std::string::npos;
        // The padding sorts the numbers, and puts them before the domains.
        const std::string row =
            hasDomain ? fmt::format("any, in `{}`", name.substr(0, dot)) : fmt::format("{:2}", entry.firstOpset);
        namesByRow[row].push_back(hasDomain ? name.substr(dot + 1) : name);
    }
    std::string rows;
    for (const auto& [row, names] : namesByRow)
        rows += fmt::format("| {} | `{}` |\n", row, fmt::join(names, "`, `"));
    return rows;
}

TEST(OperatorManual, ListsExactlyTheSupportedOperators)
{
    const std::filesystem::path path = XMCL_TEST_SOURCE_DIR "/../docs/operators.md";
    std::ifstream file(path);
    std::string manual(std::istreambuf_iterator<char>(file), {});
    const std::size_t head = manual.find(tableHead);
    ASSERT_NE(head, std::string::npos);
    const std::size_t first = head + tableHead.size();
    const auto length = [&] { return manual.find("\n\n", first - 1) + 1 - first; };

    if (std::getenv("XMCL_UPDATE_DOCS") != nullptr)
    {
        ASSERT_TRUE(std::ofstream(path) << manual.replace(first, length(), tableRows()) << std::flush);
    }
    EXPECT_EQ(manual.substr(first, length()), tableRows()) << "Run this test with XMCL_UPDATE_DOCS=1 to rewrite it.";
}

} // namespace
} // namespace xmclrt::test
