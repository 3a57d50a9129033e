#include "exec/plan.hpp"

#include "exec/arena.hpp"
#include "exec/programs.hpp"

#include <algorithm>

namespace xmclrt::exec {
namespace {

using Kind = ir::Storage::Kind;

void setPlace(cl_kernel kernel, cl_uint position, cl_mem buffer, std::size_t offset)
{
    setArgument(kernel, position, buffer);
    setArgument(kernel, position + 1, cl_ulong{offset});
}

cl_ulong nanosecondsAt(const EventHandle& event, cl_profiling_info moment)
{
    cl_ulong time = 0;
    check(clGetEventProfilingInfo(event.get(), moment, sizeof time, &time, nullptr), "clGetEventProfilingInfo");
    return time;
}

double secondsBetween(cl_ulong start, cl_ulong end)
{
    return end > start ? static_cast<double>(end - start) * 1e-9 : 0;
}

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

std::vector<CompiledStep> compileSteps(const ir::Schedule& schedule, const ir::Target& target)
{
    std::vector<CompiledStep> steps;
    steps.reserve(schedule.steps.size());
    for (const ir::Step& step : schedule.steps)
    {
        const kernels::Job job{step, schedule.storages, target};
        steps.push_back(compileStep(job, kernels::candidatesFor(job).front()));
    }
    return steps;
}

Workspace allocateWorkspace(const ir::Schedule& schedule, const ir::Target& target, const Context& context)
{
    const ArenaPlan arena = planArena(schedule, target.device.maxAllocationBytes);
    Workspace workspace;
    for (const std::size_t bytes : arena.blockBytes)
        workspace.blocks.emplace_back(context, bytes);
    if (!workspace.blocks.empty())
        for (const ArenaPlan::Slot& slot : arena.slots)
            workspace.places.push_back({workspace.blocks[slot.block].handle(), slot.offset, {}});
    return workspace;
}

Plan::Plan(const std::vector<ir::Storage>& storages, const std::vector<CompiledStep>& steps, Workspace workspace,
           Context& context, TableStore& tables)
    : workspace_(std::move(workspace))
{
    for (const auto& [launch, description] : steps)
    {
        const auto localSize = static_cast<std::size_t>(launch.groupSize);
        kernels_.push_back(
            {makeKernel(context, launch.source), {}, launch.groupCount * localSize, localSize, description});
        setArguments(kernels_.back(), launch, storages, context, tables);
    }
}

void Plan::setArguments(BoundKernel& bound, const kernels::Launch& launch, const std::vector<ir::Storage>& storages,
                        const Context& context, TableStore& tables)
{
    cl_kernel kernel = bound.kernel.get();
    const auto hold = [&](const kernels::Table& table) {
        return tables_.emplace_back(tables.bufferOf(table, context))->handle();
    };
    cl_uint position = 0;
    for (const kernels::KernelArgument& argument : launch.arguments)
    {
        if (const auto* number = std::get_if<int32_t>(&argument))
            setArgument(kernel, position, *number);
        else if (const auto* table = std::get_if<kernels::Table>(&argument))
            setArgument(kernel, position, hold(*table));
        else
        {
            const auto& [index, byteOffset] = std::get<kernels::StorageArgument>(argument);
            const ir::Storage& storage = storages[index];
            if (storage.kind == Kind::Workspace)
                setPlace(kernel, position, workspace_.places[index].buffer,
                         workspace_.places[index].offset + byteOffset);
            else if (storage.kind == Kind::Constant)
                setPlace(kernel, position, hold(kernels::tableOf(storage.constant)), byteOffset);
            else
                bound.lateArguments.push_back({position, storage.kind, storage.index, byteOffset});
            position += storage.kind == Kind::InputByValue ? 0 : 1;
        }
        ++position;
    }
}

void Plan::enqueue(cl_command_queue queue, const Bindings& bindings, std::vector<EventHandle>* events)
{
    for (const BoundKernel& bound : kernels_)
    {
        cl_kernel kernel = bound.kernel.get();
        // A handle that looks unchanged may be a new buffer at an old address, so these are always set.
        for (const LateArgument& late : bound.lateArguments)
        {
            const Binding& binding = (late.kind == Kind::Output ? bindings.outputs : bindings.inputs)[late.index];
            if (late.kind == Kind::InputByValue)
                check(
                    clSetKernelArg(kernel, late.position, binding.value.size() * sizeof(int32_t), binding.value.data()),
                    "clSetKernelArg");
            else
                setPlace(kernel, late.position, binding.buffer, binding.offset + late.byteOffset);
        }
        cl_event event = nullptr;
        check(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &bound.globalSize, &bound.localSize, 0, nullptr,
                                     events != nullptr ? &event : nullptr),
              "clEnqueueNDRangeKernel");
        if (events != nullptr)
            events->emplace_back(event);
    }
    check(clFlush(queue), "clFlush");
}

std::vector<LaunchProfile> Plan::profile(const Context& context, const Bindings& bindings)
{
    constexpr int runs = 15;
    cl_int status = CL_SUCCESS;
    const QueueHandle queue(
        clCreateCommandQueue(context.handle(), context.device().handle, CL_QUEUE_PROFILING_ENABLE, &status));
    check(status, "clCreateCommandQueue");

    std::vector<std::vector<double>> gaps(kernels_.size());
    std::vector<std::vector<double>> durations(kernels_.size());
    for (int run = 0; run < runs; ++run)
    {
        std::vector<EventHandle> events;
        enqueue(queue.get(), bindings, &events);
        finish(queue.get());
        for (std::size_t i = 0; i < events.size(); ++i)
        {
            const cl_ulong start = nanosecondsAt(events[i], CL_PROFILING_COMMAND_START);
            gaps[i].push_back(i == 0 ? 0
                                     : secondsBetween(nanosecondsAt(events[i - 1], CL_PROFILING_COMMAND_END), start));
            durations[i].push_back(secondsBetween(start, nanosecondsAt(events[i], CL_PROFILING_COMMAND_END)));
        }
    }

    std::vector<LaunchProfile> launches;
    double clock = 0;
    for (std::size_t i = 0; i < kernels_.size(); ++i)
    {
        LaunchProfile& launch = launches.emplace_back(kernels_[i].description);
        launch.startSeconds = clock + median(gaps[i]);
        launch.seconds = median(durations[i]);
        clock = launch.startSeconds + launch.seconds;
    }
    return launches;
}

} // namespace xmclrt::exec
