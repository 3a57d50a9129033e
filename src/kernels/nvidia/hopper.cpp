#include "kernels/nvidia/hopper.hpp"

#include <fmt/format.h>

#include <vector>

namespace xmclrt::kernels {

std::map<std::string, std::string> productMacros(int64_t columns)
{
    const int64_t sums = columns / 2;
    std::vector<std::string> numbers;
    std::vector<std::string> operands;
    for (int64_t sum = 0; sum < sums; ++sum)
    {
        numbers.push_back(fmt::format("%{}", sum));
        operands.push_back(fmt::format(R"("+f"(sums[{}]))", sum));
    }
    return {{"PRODUCT_SHAPE", fmt::format(R"("m64n{}k16")", columns)},
            {"PRODUCT_OPERANDS", fmt::format(R"("{{{}}}, %{}, %{}")", fmt::join(numbers, ", "), sums, sums + 1)},
            {"EACH_SUM(sums)", fmt::format("{}", fmt::join(operands, ", "))}};
}

} // namespace xmclrt::kernels
