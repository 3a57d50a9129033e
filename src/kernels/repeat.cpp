#include "kernels/repeat.hpp"

#include "kernels/spelling.hpp"

#include <fmt/format.h>

namespace xmclrt::kernels {

Launch repeated(const Launch& launch, const std::vector<ir::Storage>& storages,
                const std::vector<std::vector<int>>& copies)
{
    Launch all = launch;
    all.arguments = {static_cast<int32_t>(launch.groupCount)};
    std::vector<std::string> parameters{"int tiles"};
    std::vector<std::string> choices(copies.size());
    std::string passed;
    for (const KernelArgument& argument : launch.arguments)
    {
        const auto* place = std::get_if<StorageArgument>(&argument);
        std::vector<std::string> types{std::holds_alternative<int32_t>(argument) ? "int" : "__global void*"};
        if (place != nullptr && storages[place->storage].kind == ir::Storage::Kind::InputByValue)
            types = {vectorTypeOf(storages[place->storage].type)};
        else if (place != nullptr)
            types.emplace_back("ulong");

        const std::string name = fmt::format("argument{}", &argument - launch.arguments.data());
        const bool isShared = place == nullptr || copies.back()[place->storage] == place->storage;
        for (std::size_t copy = 0; copy < (isShared ? 1 : copies.size()); ++copy)
        {
            all.arguments.push_back(isShared ? argument
                                             : StorageArgument{copies[copy][place->storage], place->byteOffset});
            for (std::size_t part = 0; part < types.size(); ++part)
            {
                parameters.push_back(fmt::format("{} {}_{}_{}", types[part], name, part, copy));
                choices[copy] += copy == 0 ? "" : fmt::format("{0}_{1}_0 = {0}_{1}_{2}; ", name, part, copy);
                passed += copy == 0 ? fmt::format("{}_{}_0, ", name, part) : "";
            }
        }
    }

    std::string cases;
    for (std::size_t copy = 1; copy < copies.size(); ++copy)
        cases += fmt::format("\\\n    case {}: {}break;", copy, choices[copy]);
    all.source =
        defines({{"LAUNCH_PARAMETERS", fmt::format("{}", fmt::join(parameters, ", "))},
                 {"RUN_TILE(tile)",
                  fmt::format("switch ((uint)(tile) / tiles) {{{}}} run_part({}scratch, (uint)(tile) % tiles);", cases,
                              passed)}}) +
        sourceOf({"common/alone.cl"}) + launch.source + sourceOf({"common/part.cl", "common/kernel.cl"});
    all.isWhole = true;
    return all;
}

} // namespace xmclrt::kernels
