#include "kernels/nvidia/chain.hpp"

#include "kernels/scope.hpp"
#include "kernels/spelling.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>

namespace xmclrt::kernels {
namespace {

using namespace ir;

/// Collects the kernel's arguments. A launch takes longer with each buffer, so the workspace is passed only once,
/// and all tables become one.
class Arguments
{
public:
    Arguments(const std::vector<Storage>& storages, const std::vector<WorkspacePlace>& places)
        : storages_(storages), places_(places)
    {
    }

    /// Returns what a part is given in the argument's place.
    std::vector<std::string> pass(const KernelArgument& argument)
    {
        const auto* place = std::get_if<StorageArgument>(&argument);
        if (place == nullptr)
            return {fmt::format("(__global const void*)(tables + {})", offsetOf(std::get<Table>(argument)))};
        const Storage& storage = storages_[place->storage];
        if (storage.kind == Storage::Kind::Constant)
            return {"tables", std::to_string(offsetOf(tableOf(storage.constant)) + place->byteOffset)};
        if (storage.kind == Storage::Kind::InputByValue)
            return {add(argument, vectorTypeOf(storage.type) + " {}")};

        const bool isInWorkspace = storage.kind == Storage::Kind::Workspace;
        const auto start = static_cast<int64_t>(isInWorkspace ? places_[place->storage].offset : 0);
        std::string& name = isInWorkspace ? blockNames_[places_[place->storage].block] : storageNames_[place->storage];
        if (name.empty())
            name = add(StorageArgument{place->storage, -start}, "__global uchar* {0}, ulong {0}_offset");
        const bool isCallers = storage.kind == Storage::Kind::Input || storage.kind == Storage::Kind::Output;
        return {name, fmt::format("{}{}", isCallers ? name + "_offset + " : "", start + place->byteOffset)};
    }

    Table allTables() const
    {
        std::vector<uint64_t> recipe;
        for (const auto& [key, entry] : tables_)
            recipe.insert(recipe.end(), {key.first, entry.first});
        const auto make = [tables = tables_, total = tableBytes_] {
            std::vector<std::byte> bytes(total);
            for (const auto& [key, entry] : tables)
                std::copy_n(entry.second.make().data.get(), entry.second.bytes, bytes.data() + entry.first);
            return HostTensor::fromBytes({DType::U8, {static_cast<int64_t>(total)}}, std::move(bytes));
        };
        return {XXH3_64bits(recipe.data(), recipe.size() * sizeof(uint64_t)), tableBytes_, make};
    }

    std::vector<KernelArgument> values;
    std::vector<std::string> parameters;

private:
    std::size_t offsetOf(const Table& table)
    {
        constexpr int64_t cacheLine = 128;
        const auto [entry, isNew] = tables_.try_emplace({table.key, table.bytes}, tableBytes_, table);
        tableBytes_ += isNew ? roundUp(static_cast<int64_t>(table.bytes), cacheLine) : 0;
        return entry->second.first;
    }

    std::string add(KernelArgument argument, const std::string& parameter)
    {
        std::string name = fmt::format("argument{}", values.size());
        values.push_back(std::move(argument));
        parameters.push_back(fmt::format(fmt::runtime(parameter), name));
        return name;
    }

    const std::vector<Storage>& storages_;
    const std::vector<WorkspacePlace>& places_;
    std::map<std::size_t, std::string> blockNames_;
    std::map<int, std::string> storageNames_;
    /// Each with its offset.
    std::map<std::pair<uint64_t, std::size_t>, std::pair<std::size_t, Table>> tables_;
    std::size_t tableBytes_ = 0;
};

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

bool ChainRoom::takes(const Launch& launch, const std::vector<Storage>& storages)
{
    for (const KernelArgument& argument : launch.arguments)
    {
        const auto* place = std::get_if<StorageArgument>(&argument);
        if (place == nullptr)
            tableBytes_ -= static_cast<int64_t>(std::get<Table>(argument).bytes);
        else if (const Storage& storage = storages[place->storage]; storage.kind == Storage::Kind::Constant)
            tableBytes_ -= static_cast<int64_t>(storage.type.bytes());
        else if (storage.kind != Storage::Kind::Workspace)
            argumentBytes_ -= storage.kind == Storage::Kind::InputByValue ? 128 : 16;
    }
    return --steps_ >= 0 && tableBytes_ >= 0 && argumentBytes_ >= 0;
}

Launch chainOf(const std::vector<Link>& links, const std::vector<Storage>& storages,
               const std::vector<WorkspacePlace>& places, const DeviceTraits& device)
{
    Arguments arguments(storages, places);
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
            for (std::string& text : arguments.pass(argument))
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
                                        {"CHAIN_PARAMETERS", fmt::format("{}", fmt::join(arguments.parameters, ", "))},
                                        {"ROUND_OF_DRAWN", round.text()},
                                        {"AWAITED_BY_DRAWN", awaited.text()},
                                        {"RUN_STEP", calls + ";"}});
    arguments.values.emplace_back(arguments.allTables());
    arguments.values.emplace_back(OwnMemory{tilesOfRounds.size() * sizeof(RoundRecord)});
    Launch chain{macros + sourceOf({"nvidia/chain.cl"}) + definitions + sourceOf({"nvidia/chain_kernel.cl"}),
                 std::move(arguments.values), tiles, chainGroupSize, scratchBytes};
    chain.isWhole = true;
    chain.mostRegisters = chainRegisters;
    return chain;
}

} // namespace xmclrt::kernels
