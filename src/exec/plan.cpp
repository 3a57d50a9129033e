#include "exec/plan.hpp"

#include "exec/chains.hpp"
#include "exec/programs.hpp"
#include "passes/schedule.hpp"

#include <algorithm>
#include <chrono>
#include <set>

namespace xmclrt::exec {
namespace {

using Kind = ir::Storage::Kind;

double median(std::vector<double> values)
{
    const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
    std::nth_element(values.begin(), middle, values.end());
    return *middle;
}

} // namespace

CompiledStep compileStep(const kernels::Job& job, const kernels::Candidate& candidate)
{
    const kernels::Work work = kernels::workOf(job);
    return {candidate.describe(), {job.step.name, candidate.name, 0, 0, work.operations, work.bytes}};
}

Blueprint Blueprint::of(const ir::Schedule& schedule, const ir::Target& target, const std::string& preferred)
{
    const auto isPreferred = [&](const kernels::Candidate& candidate) {
        return candidate.name.rfind(preferred, 0) == 0;
    };
    Blueprint blueprint{schedule.storages, {}, planArena(schedule, target.device.maxAllocationBytes)};
    for (const ir::Step& step : schedule.steps)
    {
        const kernels::Job job{step, schedule.storages, target};
        const kernels::Candidates candidates = kernels::candidatesFor(job);
        const auto found = std::find_if(candidates.begin(), candidates.end(), isPreferred);
        blueprint.steps.push_back(compileStep(job, found != candidates.end() ? *found : candidates.front()));
    }
    return blueprint;
}

Blueprint Blueprint::of(const ir::Graph& graph, const ir::Target& target)
{
    const ir::Schedule schedule = passes::makeSchedule(graph, target);
    return withChains(of(schedule, target), schedule, target);
}

Tables Blueprint::tables() const
{
    Tables distinct;
    std::set<std::pair<uint64_t, std::size_t>> seen;
    const auto add = [&](const kernels::Table& table) {
        if (seen.emplace(table.key, table.bytes).second)
            distinct.push_back(table);
    };
    for (const CompiledStep& step : steps)
        for (const kernels::KernelArgument& argument : step.launch.arguments)
        {
            const auto* place = std::get_if<kernels::StorageArgument>(&argument);
            if (const auto* table = std::get_if<kernels::Table>(&argument))
                add(*table);
            else if (place != nullptr && storages[place->storage].kind == Kind::Constant)
                add(kernels::tableOf(storages[place->storage].constant));
        }
    return distinct;
}

Plan::Plan(const Blueprint& blueprint, Context& context, TableStore& tables)
    : blockBytes_(blueprint.arena.blockBytes), countsCycles_(context.device().type == DeviceType::Cpu)
{
    for (const auto& [launch, description, rounds] : blueprint.steps)
    {
        const auto groupSize = static_cast<std::size_t>(launch.groupSize);
        if (const auto& custom = launch.custom)
            kernels_.push_back({makeCustomKernel(context, launch, description.nodes), custom->launch.global,
                                custom->launch.local, description});
        else
            kernels_.push_back(
                {makeKernel(context, launch), {launch.groupCount * groupSize}, {groupSize}, description, rounds});
        setArguments(kernels_.back(), launch, blueprint, context, tables);
    }
}

void Plan::setArguments(BoundKernel& bound, const kernels::Launch& launch, const Blueprint& blueprint,
                        const Context& context, TableStore& tables)
{
    cl_kernel kernel = bound.kernel.get();
    cl_uint position = 0;
    const auto hold = [&](const kernels::Table& table) {
        return tables_.emplace_back(tables.bufferOf(table, context))->handle();
    };
    const auto setStorage = [&](const kernels::StorageArgument& place) {
        const ir::Storage& storage = blueprint.storages[place.storage];
        const auto offset = static_cast<std::size_t>(place.byteOffset);
        if (storage.kind == Kind::Constant)
            return setPlace(kernel, position, hold(kernels::tableOf(storage.constant)), offset);
        if (const ir::WorkspacePlace& slot = blueprint.arena.slots[place.storage]; storage.kind == Kind::Workspace)
            bound.workspaceArguments.push_back({position, storage.kind, slot.block, slot.offset + offset});
        else
            bound.callerArguments.push_back({position, storage.kind, static_cast<std::size_t>(storage.index), offset});
        return position + (storage.kind == Kind::InputByValue ? 1 : 2);
    };
    for (const kernels::KernelArgument& argument : launch.arguments)
        position = std::visit(
            [&](const auto& value) {
                using Type = std::decay_t<decltype(value)>;
                if constexpr (std::is_same_v<Type, kernels::StorageArgument>)
                    return setStorage(value);
                else if constexpr (std::is_same_v<Type, kernels::Table>)
                    return setArgument(kernel, position, hold(value));
                else if constexpr (std::is_same_v<Type, kernels::OwnMemory>)
                {
                    bound.ownMemory = Buffer::forBookkeeping(context, value.bytes);
                    return setArgument(kernel, position, bound.ownMemory.handle());
                }
                else
                    return setArgument(kernel, position, value);
            },
            argument);
}

bool Plan::isReentrant() const
{
    const auto hasOwnMemory = [](const BoundKernel& bound) { return bound.ownMemory.handle() != nullptr; };
    return blockBytes_.empty() && std::none_of(kernels_.begin(), kernels_.end(), hasOwnMemory);
}

void Plan::bindWorkspace(const Workspace::Blocks& workspace)
{
    if (workspace.generation == workspaceGeneration_)
        return;
    workspaceGeneration_ = 0;
    for (const BoundKernel& bound : kernels_)
        for (const LateArgument& late : bound.workspaceArguments)
            setPlace(bound.kernel.get(), late.position, workspace.buffers[late.index].handle(), late.byteOffset);
    workspaceGeneration_ = workspace.generation;
}

void Plan::enqueue(Commands& commands, const Bindings& bindings, const Workspace::Blocks& workspace)
{
    bindWorkspace(workspace);
    for (const BoundKernel& bound : kernels_)
    {
        cl_kernel kernel = bound.kernel.get();
        // A handle that looks unchanged may be a new buffer at an old address, so these are always set.
        for (const LateArgument& late : bound.callerArguments)
        {
            const Binding& binding = (late.kind == Kind::Output ? bindings.outputs : bindings.inputs)[late.index];
            if (late.kind == Kind::InputByValue)
                setArgument(kernel, late.position, binding.value);
            else
                setPlace(kernel, late.position, binding.buffer, binding.offset + late.byteOffset);
        }
        commands.launch(kernel,
                        bindings.repetitions == 1 ? bound.global : Range{bound.global[0] * bindings.repetitions},
                        bound.local, &bound == &kernels_.back());
    }
    check(clFlush(commands.queue), "clFlush");
}

std::vector<LaunchProfile> Plan::profile(cl_command_queue queue, const Bindings& bindings,
                                         const Workspace::Blocks& workspace)
{
    std::vector<LaunchProfile> rows;
    for (const BoundKernel& bound : kernels_)
        if (bound.rounds.empty())
            rows.push_back(bound.description);
        else
            rows.insert(rows.end(), bound.rounds.begin(), bound.rounds.end());

    // A CPU's threads take some milliseconds to spread over its cores.
    constexpr int fewestRuns = 15;
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(250);
    std::vector<std::vector<double>> gaps(rows.size());
    std::vector<std::vector<double>> durations(rows.size());
    for (int run = 0; run < fewestRuns || std::chrono::steady_clock::now() < deadline; ++run)
    {
        Commands commands{queue, Commands::Timing::Each};
        enqueue(commands, bindings, workspace);
        finish(queue);
        cl_ulong lastEnd = 0;
        for (std::size_t i = 0, row = 0; i < commands.events.size(); ++i)
        {
            const cl_ulong start = nanosecondsAt(commands.events[i].get(), CL_PROFILING_COMMAND_START);
            double gap = i == 0 ? 0 : secondsBetween(lastEnd, start);
            lastEnd = nanosecondsAt(commands.events[i].get(), CL_PROFILING_COMMAND_END);
            const double seconds = secondsBetween(start, lastEnd);
            const std::size_t rounds = kernels_[i].rounds.size();
            const std::vector<double> ends =
                rounds == 0 ? std::vector{seconds} : readRoundEnds(queue, kernels_[i].ownMemory, rounds);
            const double unit = countsCycles_ && ends.back() > 0 ? seconds / ends.back() : 1;
            // What a chain takes beyond its rounds counts as a gap before them.
            gap += std::max(seconds - unit * ends.back(), 0.0);
            for (std::size_t round = 0; round < ends.size(); ++round, ++row)
            {
                gaps[row].push_back(round == 0 ? gap : 0);
                durations[row].push_back(unit * std::max(ends[round] - (round == 0 ? 0 : ends[round - 1]), 0.0));
            }
        }
    }

    double clock = 0;
    for (std::size_t i = 0; i < rows.size(); ++i)
    {
        rows[i].startSeconds = clock + median(gaps[i]);
        rows[i].seconds = median(durations[i]);
        clock = rows[i].startSeconds + rows[i].seconds;
    }
    return rows;
}

} // namespace xmclrt::exec
