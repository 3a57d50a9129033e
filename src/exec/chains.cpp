#include "exec/chains.hpp"

#include "kernels/nvidia/chain.hpp"

namespace xmclrt::exec {
namespace {

void addToRound(LaunchProfile& round, const LaunchProfile& step)
{
    round.nodes += "; " + step.nodes;
    round.kernel += "; " + step.kernel;
    round.operations += step.operations;
    round.bytes += step.bytes;
}

} // namespace

Blueprint withChains(Blueprint blueprint, const ir::Schedule& schedule, const ir::Target& target)
{
    if (!target.chainsSteps())
        return blueprint;
    const std::vector<CompiledStep> steps = std::move(blueprint.steps);
    blueprint.steps.clear();
    for (std::size_t first = 0, end = 0; first < steps.size(); first = std::max(end, first + 1))
    {
        std::vector<kernels::Link> links;
        std::vector<LaunchProfile> rounds;
        kernels::ChainRoom room;
        for (end = first; end < steps.size() && kernels::suitsChain(steps[end].launch, target.device); ++end)
        {
            if (!room.takes(steps[end].launch, blueprint.storages))
                break;
            links.push_back({steps[end].launch, schedule.steps[end].joinsRound && end > first});
            if (links.back().joinsRound)
                addToRound(rounds.back(), steps[end].description);
            else
                rounds.push_back(steps[end].description);
        }
        if (links.size() < 2)
            blueprint.steps.push_back(steps[first]);
        else
            blueprint.steps.push_back(
                {kernels::chainOf(links, blueprint.storages, blueprint.arena.slots, target.device),
                 {},
                 std::move(rounds)});
    }
    return blueprint;
}

std::vector<double> readRoundEnds(cl_command_queue queue, const Buffer& records)
{
    std::vector<kernels::RoundRecord> rounds(records.bytes() / sizeof(kernels::RoundRecord));
    readBuffer(queue, records.handle(), 0, records.bytes(), rounds.data());
    std::vector<double> ends;
    for (auto round = rounds.begin() + 1; round != rounds.end(); ++round)
        ends.push_back(secondsBetween(rounds[0].nanosecondsAtEnd[0], round->nanosecondsAtEnd[0]));
    return ends;
}

} // namespace xmclrt::exec
