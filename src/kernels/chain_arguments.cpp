#include "kernels/chain_arguments.hpp"

#include "kernels/spelling.hpp"

#include <fmt/format.h>
#include <xxhash.h>

namespace xmclrt::kernels {

using namespace ir;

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

std::vector<std::string> ChainArguments::pass(const KernelArgument& argument, const Spelling& spell)
{
    const auto* place = std::get_if<StorageArgument>(&argument);
    if (place == nullptr)
        return {fmt::format("(__global const void*)(tables + {})", spell(offsetOf(std::get<Table>(argument))))};
    const Storage& storage = storages_[place->storage];
    if (storage.kind == Storage::Kind::Constant)
        return {"tables", spell(offsetOf(tableOf(storage.constant)) + place->byteOffset)};
    if (storage.kind == Storage::Kind::InputByValue)
        return {add(argument, vectorTypeOf(storage.type))};

    const bool isInWorkspace = storage.kind == Storage::Kind::Workspace;
    const auto start = static_cast<int64_t>(isInWorkspace ? places_[place->storage].offset : 0);
    std::string& name = isInWorkspace ? blockNames_[places_[place->storage].block] : storageNames_[place->storage];
    if (name.empty())
    {
        name = add(StorageArgument{place->storage, -start}, "__global uchar*");
        declare("ulong", name + "_offset");
    }
    return {name, (isInWorkspace ? "" : name + "_offset + ") + spell(start + place->byteOffset)};
}

std::string ChainArguments::parameters() const
{
    return parameters_ + "__global const uchar* tables";
}

std::string ChainArguments::names() const
{
    return names_ + "tables";
}

std::vector<KernelArgument> ChainArguments::values() const
{
    std::vector<uint64_t> recipe;
    for (const auto& [key, entry] : tables_)
        recipe.insert(recipe.end(), {key.first, entry.first});
    const auto fill = [tables = tables_](std::byte* bytes) {
        for (const auto& [key, entry] : tables)
            entry.second.fill(bytes + entry.first);
    };
    std::vector<KernelArgument> all = values_;
    all.emplace_back(Table{XXH3_64bits(recipe.data(), recipe.size() * sizeof(uint64_t)), tableBytes_, fill});
    return all;
}

int64_t ChainArguments::offsetOf(const Table& table)
{
    constexpr int64_t cacheLine = 128;
    const auto [entry, isNew] = tables_.try_emplace({table.key, table.bytes}, tableBytes_, table);
    tableBytes_ += isNew ? roundUp(static_cast<int64_t>(table.bytes), cacheLine) : 0;
    return static_cast<int64_t>(entry->second.first);
}

std::string ChainArguments::add(KernelArgument argument, const std::string& type)
{
    std::string name = fmt::format("argument{}", values_.size());
    values_.push_back(std::move(argument));
    declare(type, name);
    return name;
}

void ChainArguments::declare(const std::string& type, const std::string& name)
{
    parameters_ += fmt::format("{} {}, ", type, name);
    names_ += name + ", ";
}

} // namespace xmclrt::kernels
