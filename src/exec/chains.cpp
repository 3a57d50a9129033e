#include "exec/chains.hpp"

#include "kernels/chain_arguments.hpp"
#include "kernels/cpu/chain.hpp"
#include "kernels/nvidia/chain.hpp"

#include <algorithm>

namespace xmclrt::exec {
namespace {

void addToRound(LaunchProfile& round, const LaunchProfile& step)
{
    round.nodes += "; " + step.nodes;
    round.kernel += "; " + step.kernel;
    round.operations += step.operations;
    round.bytes += step.bytes;
}

/// Finds the runs of steps that can share a launch, and joins them.
struct Chainer
{
    const Blueprint& blueprint;
    const ir::Schedule& schedule;
    const ir::DeviceTraits& device;

    const kernels::Launch& launchOf(std::size_t step) const { return blueprint.steps[step].launch; }

    /// A band must not be cut.
    std::size_t endOfUnit(std::size_t first) const
    {
        const auto band = schedule.bands.find(first);
        return band != schedule.bands.end() ? band->second.endStep : first + 1;
    }

    /// It takes at least one step or band.
    std::size_t endOfChain(std::size_t first) const
    {
        kernels::ChainRoom room(device);
        const auto joins = [&](const CompiledStep& step) {
            return (device.isCpu ? step.launch.cpuRows > 0 && device.hasCpuChains
                                 : kernels::suitsChain(step.launch, device)) &&
                   room.takes(step.launch, blueprint.storages);
        };
        const CompiledStep* steps = blueprint.steps.data();
        std::size_t end = first;
        while (end < blueprint.steps.size() && std::all_of(steps + end, steps + endOfUnit(end), joins))
            end = endOfUnit(end);
        return std::max(end, endOfUnit(first));
    }

    kernels::Launch forGpu(std::size_t first, std::size_t end) const
    {
        std::vector<kernels::Link> links;
        for (std::size_t step = first; step < end; ++step)
            links.push_back({launchOf(step), schedule.steps[step].joinsRound && step > first});
        return kernels::chainOf(links, blueprint.storages, blueprint.arena.slots, device);
    }

    kernels::Launch forCpu(std::size_t first, std::size_t end) const
    {
        kernels::CpuChain chain(schedule, blueprint.arena.slots, device.computeUnits);
        for (std::size_t step = first; step < end;)
        {
            const auto band = schedule.bands.find(step);
            if (band == schedule.bands.end())
            {
                chain.addStep(launchOf(step++));
                continue;
            }
            std::vector<const kernels::Launch*> launches;
            while (step < band->second.endStep)
                launches.push_back(&launchOf(step++));
            chain.addBand(band->second, launches);
        }
        return chain.finish();
    }

    CompiledStep join(std::size_t first, std::size_t end) const
    {
        std::vector<LaunchProfile> rounds;
        for (std::size_t step = first; step < end; ++step)
            if (schedule.steps[step].joinsRound && step > first)
                addToRound(rounds.back(), blueprint.steps[step].description);
            else
                rounds.push_back(blueprint.steps[step].description);
        kernels::Launch launch = device.isCpu ? forCpu(first, end) : forGpu(first, end);
        if (rounds.size() == 1)
            return {std::move(launch), rounds[0]};
        return {std::move(launch), {}, std::move(rounds)};
    }
};

} // namespace

Blueprint withChains(Blueprint blueprint, const ir::Schedule& schedule, const ir::Target& target)
{
    if (!target.chainsSteps())
        return blueprint;
    const Chainer chainer{blueprint, schedule, target.device};
    std::vector<CompiledStep> joined;
    for (std::size_t first = 0, end = 0; first < blueprint.steps.size(); first = end)
    {
        end = chainer.endOfChain(first);
        joined.push_back(end == first + 1 ? blueprint.steps[first] : chainer.join(first, end));
    }
    blueprint.steps = std::move(joined);
    return blueprint;
}

std::vector<double> readRoundEnds(cl_command_queue queue, const Buffer& records, std::size_t count)
{
    std::vector<kernels::RoundRecord> rounds(1 + count);
    readBuffer(queue, records.handle(), 0, rounds.size() * sizeof(kernels::RoundRecord), rounds.data());
    std::vector<double> ends;
    for (auto round = rounds.begin() + 1; round != rounds.end(); ++round)
        ends.push_back(secondsBetween(rounds[0].clockAtEnd[0], round->clockAtEnd[0]));
    return ends;
}

} // namespace xmclrt::exec
