#include "exec/arena.hpp"

#include "ir/fail.hpp"

#include <algorithm>

namespace xmclrt::exec {
namespace {

/// Covers the widest vector and a GPU's cache line.
constexpr int64_t alignment = 256;

struct Tenant
{
    int storage = 0;
    int64_t bytes = 0;
    std::size_t firstStep = 0;
    std::size_t firstRound = 0;
    std::size_t lastRound = 0;
    int64_t offset = 0;
};

std::vector<Tenant> tenantsOf(const ir::Schedule& schedule)
{
    std::map<int, Tenant> byStorage;
    for (std::size_t step = 0, round = 0; step < schedule.steps.size(); ++step)
    {
        round += schedule.steps[step].joinsRound ? 0 : 1;
        for (const ir::Operand& operand : ir::operandsOf(schedule.steps[step]))
        {
            const ir::Storage& storage = schedule.storages[operand.storage];
            if (storage.kind != ir::Storage::Kind::Workspace)
                continue;
            const int64_t bytes = ir::roundUp(static_cast<int64_t>(storage.type.bytes()), alignment);
            byStorage.try_emplace(operand.storage, Tenant{operand.storage, bytes, step, round})
                .first->second.lastRound = round;
        }
    }
    std::vector<Tenant> tenants;
    tenants.reserve(byStorage.size());
    for (const auto& [storage, tenant] : byStorage)
        tenants.push_back(tenant);
    return tenants;
}

/// `residents` are in the order of their offsets.
int64_t lowestFreeOffset(const std::vector<Tenant>& residents, const Tenant& tenant)
{
    int64_t offset = 0;
    for (const Tenant& resident : residents)
    {
        if (resident.offset >= offset + tenant.bytes)
            break;
        if (resident.firstRound <= tenant.lastRound && tenant.firstRound <= resident.lastRound)
            offset = std::max(offset, resident.offset + resident.bytes);
    }
    return offset;
}

} // namespace

ArenaPlan planArena(const ir::Schedule& schedule, int64_t maxBlockBytes)
{
    std::vector<Tenant> tenants = tenantsOf(schedule);
    std::stable_sort(tenants.begin(), tenants.end(),
                     [](const Tenant& a, const Tenant& b) { return a.bytes > b.bytes; });

    ArenaPlan plan{{}, std::vector<ir::WorkspacePlace>(schedule.storages.size())};
    std::vector<std::vector<Tenant>> blocks;
    for (Tenant& tenant : tenants)
    {
        if (tenant.bytes > maxBlockBytes)
            fail(ErrorCode::OutOfMemory,
                 "'{}' needs {} bytes, but the device allocates at most {} at once; use a smaller input",
                 schedule.steps[tenant.firstStep].name, tenant.bytes, maxBlockBytes);
        std::size_t block = 0;
        for (;; ++block)
        {
            blocks.resize(std::max(blocks.size(), block + 1));
            tenant.offset = lowestFreeOffset(blocks[block], tenant);
            if (tenant.offset + tenant.bytes <= maxBlockBytes)
                break;
        }
        std::vector<Tenant>& residents = blocks[block];
        residents.insert(std::partition_point(residents.begin(), residents.end(),
                                              [&](const Tenant& other) { return other.offset <= tenant.offset; }),
                         tenant);
        plan.blockBytes.resize(blocks.size());
        plan.blockBytes[block] = std::max<std::size_t>(plan.blockBytes[block], tenant.offset + tenant.bytes);
        plan.slots[tenant.storage] = {block, static_cast<std::size_t>(tenant.offset)};
    }
    return plan;
}

} // namespace xmclrt::exec
