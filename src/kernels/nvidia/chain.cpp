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
    std::size_t number;
    std::vector<Choice> arguments{};

    void addStep(int64_t firstTile, const std::vector<std::string>& passed)
    {
        arguments.resize(passed.size());
        for (std::size_t i = 0; i < passed.size(); ++i)
            arguments[i].add(firstTile, passed[i]);
    }

    std::string call() const
    {
        std::vector<std::string> texts;
        for (const Choice& argument : arguments)
            texts.push_back(argument.text());
        return fmt::format("\\\n    case {0}: run_part_{0}({1}, scratch, gate, tile); break;", number,
                           fmt::join(texts, ", "));
    }
};

/// The first tile of each round, and then the number of all.
std::vector<int64_t> roundStartsOf(const std::vector<Link>& links)
{
    std::vector<int64_t> starts{0};
    for (const auto& [launch, joinsRound] : links)
    {
        if (!joinsRound)
            starts.push_back(starts.back());
        starts.back() += launch.groupCount;
    }
    return starts;
}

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
    std::string table;
    const std::vector<int64_t> starts = roundStartsOf(links);
    std::size_t round = 0;
    int64_t tiles = 0;
    int64_t scratchBytes = 16;
    for (const auto& [launch, joinsRound] : links)
    {
        const auto [entry, isNew] = parts.try_emplace(launch.source, Part{parts.size()});
        Part& part = entry->second;
        if (isNew)
            definitions += inOwnScope(launch.source + sourceOf({"common/part.cl"}), fmt::format("_{}", part.number));
        std::vector<std::string> passed;
        for (const KernelArgument& argument : launch.arguments)
            for (std::string& text : arguments.pass(argument, [](int64_t offset) { return std::to_string(offset); }))
                passed.push_back(std::move(text));
        part.addStep(tiles, passed);

        round += joinsRound ? 0 : 1;
        const bool hasUnitForEachTile = starts[round] - starts[round - 1] <= device.computeUnits;
        table +=
            fmt::format("{{{}, {}, {}, {}, {}}}, ", tiles, part.number, round,
                        round > 1 ? starts[round - 1] - starts[round - 2] : 0, hasUnitForEachTile ? starts[round] : 0);
        tiles += launch.groupCount;
        scratchBytes = std::max(scratchBytes, roundUp(launch.scratchBytes, 16));
    }

    std::string calls;
    for (const auto& [source, part] : parts)
        calls += part.call();
    const std::string macros = defines({{"CHAIN_GROUP_SIZE", std::to_string(chainGroupSize)},
                                        {"CHAIN_SCRATCH_BYTES", std::to_string(scratchBytes)},
                                        {"HAS_ACQUIRE_FENCE", device.hasAcquireFence ? "1" : "0"},
                                        {"CHAIN_TILES", std::to_string(tiles)},
                                        {"CHAIN_LINKS", std::to_string(links.size())},
                                        {"CHAIN_ROUNDS", std::to_string(round)},
                                        {"CHAIN_UNITS", std::to_string(device.computeUnits)},
                                        {"CHAIN_PARAMETERS", arguments.parameters()},
                                        {"EACH_LINK", table},
                                        {"EACH_PART", calls}});
    Launch chain{macros + sourceOf({"nvidia/chain.cl"}) + definitions + sourceOf({"nvidia/chain_kernel.cl"}),
                 arguments.values(), tiles, chainGroupSize, scratchBytes};
    chain.arguments.emplace_back(
        OwnMemory{starts.size() * sizeof(RoundRecord) + device.computeUnits * sizeof(uint32_t)});
    chain.isWhole = true;
    // Two work-groups share a compute unit: while one computes, the other can fetch its weights.
    chain.mostRegisters = 128;
    return chain;
}

} // namespace xmclrt::kernels
