#include "exec/repeated_plan.hpp"

#include "exec/programs.hpp"
#include "kernels/repeat.hpp"

#include <algorithm>

namespace xmclrt::exec {
namespace {

using Kind = ir::Storage::Kind;

/// A frame's arguments take less than this, and so do those that all frames share.
constexpr std::size_t bytesPerSet = 256;
constexpr std::size_t mostSets = 16;

} // namespace

RepeatedPlan::RepeatedPlan(Blueprint blueprint, std::shared_ptr<Context> context)
    : blueprint_(std::move(blueprint)), context_(std::move(context)),
      setsPerLaunch_(std::clamp<std::size_t>(
          deviceInfo<std::size_t>(*context_, CL_DEVICE_MAX_PARAMETER_SIZE) / bytesPerSet - 1, 1, mostSets)),
      single_(blueprint_, *context_, tables_)
{
}

Blueprint RepeatedPlan::repeatedBlueprint(const Bindings& example) const
{
    Blueprint all = blueprint_;
    std::vector<std::vector<int>> copies(setsPerLaunch_);
    for (std::size_t set = 0; set < copies.size(); ++set)
        for (const ir::Storage& storage : blueprint_.storages)
        {
            const bool isCopied = set > 0 && storage.kind != Kind::Constant;
            copies[set].push_back(static_cast<int>(isCopied ? all.storages.size() : copies[set].size()));
            if (isCopied)
                all.storages.emplace_back(storage).index +=
                    static_cast<int>(set * (storage.kind == Kind::Output ? example.outputs : example.inputs).size());
        }
    all.arena.slots.resize(all.storages.size());
    all.steps.at(0).launch = kernels::repeated(blueprint_.steps[0].launch, all.storages, copies);
    return all;
}

void RepeatedPlan::enqueue(Commands& commands, const std::vector<const Bindings*>& sets)
{
    if (sets.size() == 1)
        return single_.enqueue(commands, *sets[0], {});
    if (!repeated_)
        repeated_.emplace(repeatedBlueprint(*sets[0]), *context_, tables_);
    for (std::size_t first = 0; first < sets.size(); first += setsPerLaunch_)
    {
        Bindings all;
        all.repetitions = std::min(setsPerLaunch_, sets.size() - first);
        // Every argument must be set, so the last set stands in for those that are not run.
        for (std::size_t set = 0; set < setsPerLaunch_; ++set)
        {
            const Bindings& own = *sets[std::min(first + set, sets.size() - 1)];
            all.inputs.insert(all.inputs.end(), own.inputs.begin(), own.inputs.end());
            all.outputs.insert(all.outputs.end(), own.outputs.begin(), own.outputs.end());
        }
        repeated_->enqueue(commands, all, {});
    }
}

} // namespace xmclrt::exec
