#include "kernels/nvidia/chain.hpp"

#include "kernels/chain_arguments.hpp"
#include "kernels/scope.hpp"
#include "kernels/spelling.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace xmclrt::kernels {
namespace {

using namespace ir;

/// An expression whose value depends on which of some ranges of tiles `drawn` lies in.
class Choice
{
public:
    /// The ranges come in order.
    void add(int64_t firstTile, const std::string& value)
    {
        if (value != last_)
            text_ = text_.empty() ? value : fmt::format("drawn >= {} ? {} : {}", firstTile, value, text_);
        last_ = value;
    }

    const std::string& text() const { return text_; }

private:
    std::string text_;
    std::string last_;
};

/// The steps that differ only in their arguments. They share their code, which is slow to compile and to fetch.
struct Part
{
    std::string suffix;
    std::vector<std::string> ranges{};
    std::vector<Choice> arguments{};

    void addStep(int64_t firstTile, int64_t tiles, const std::vector<std::string>& passed)
    {
        ranges.push_back(fmt::format("(drawn - {} < {})", firstTile, tiles));
        arguments.resize(passed.size());
        for (std::size_t i = 0; i < passed.size(); ++i)
            arguments[i].add(firstTile, passed[i]);
    }

    std::string call() const
    {
        std::vector<std::string> texts;
        for (const Choice& argument : arguments)
            texts.push_back(argument.text());
        return fmt::format("\\\n    if ({}) run_part{}({}); else", fmt::join(ranges, " | "), suffix,
                           fmt::join(texts, ", "));
    }
};

} // namespace

bool suitsChain(const Launch& launch, const DeviceTraits& device)
{
    constexpr int64_t mostTilesPerUnit = 5;
    return !launch.custom && !launch.isForHopper && launch.groupSize == chainGroupSize &&
           launch.groupCount <= mostTilesPerUnit * device.computeUnits;
}

Launch chainOf(const std::vector<Link>& links, const std::vector<Storage>& storages,
               const std::vector<WorkspacePlace>& places, const DeviceTraits& device)
{
    ChainArguments arguments(storages, places);
    std::map<std::string_view, Part> parts;
    std::string definitions;
    Choice round;
    Choice awaited;
    std::vector<int64_t> tilesOfRounds{0};
    int64_t tiles = 0;
    int64_t scratchBytes = 16;
    for (const auto& [launch, joinsRound] : links)
    {
        const auto [entry, isNew] = parts.try_emplace(launch.source, Part{fmt::format("_{}", parts.size())});
        Part& part = entry->second;
        if (isNew)
            definitions += inOwnScope(launch.source + sourceOf({"common/part.cl"}), part.suffix);
        if (!joinsRound)
        {
            round.add(tiles, std::to_string(tilesOfRounds.size()));
            awaited.add(tiles, std::to_string(tilesOfRounds.back()));
            tilesOfRounds.push_back(0);
        }
        std::vector<std::string> passed;
        for (const KernelArgument& argument : launch.arguments)
            for (std::string& text : arguments.pass(argument, [](int64_t offset) { return std::to_string(offset); }))
                passed.push_back(std::move(text));
        passed.insert(passed.end(), {"scratch", "gate", fmt::format("drawn - {}", tiles)});
        part.addStep(tiles, launch.groupCount, passed);
        tiles += launch.groupCount;
        tilesOfRounds.back() += launch.groupCount;
        scratchBytes = std::max(scratchBytes, roundUp(launch.scratchBytes, 16));
    }

    std::string calls;
    for (const auto& [source, part] : parts)
        calls += part.call();
    const std::string macros = defines({{"CHAIN_GROUP_SIZE", std::to_string(chainGroupSize)},
                                        {"CHAIN_SCRATCH_BYTES", std::to_string(scratchBytes)},
                                        {"HAS_ACQUIRE_FENCE", device.hasAcquireFence ? "1" : "0"},
                                        {"CHAIN_TILES", std::to_string(tiles)},
                                        {"CHAIN_PARAMETERS", arguments.parameters()},
                                        {"ROUND_OF_DRAWN", round.text()},
                                        {"AWAITED_BY_DRAWN", awaited.text()},
                                        {"RUN_STEP", calls + ";"}});
    Launch chain{macros + sourceOf({"nvidia/chain.cl"}) + definitions + sourceOf({"nvidia/chain_kernel.cl"}),
                 arguments.values(), tiles, chainGroupSize, scratchBytes};
    chain.arguments.emplace_back(OwnMemory{tilesOfRounds.size() * sizeof(RoundRecord)});
    chain.isWhole = true;
    chain.mostRegisters = chainRegisters;
    return chain;
}

} // namespace xmclrt::kernels
