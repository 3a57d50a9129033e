#pragma once

#include "exec/plan.hpp"

namespace xmclrt::exec {

/// A plan of one step that keeps nothing in a workspace, for many sets of inputs and outputs in few launches.
class RepeatedPlan
{
public:
    RepeatedPlan(Blueprint blueprint, std::shared_ptr<Context> context);

    /// The first time that there are several, it compiles.
    void enqueue(Commands& commands, const std::vector<const Bindings*>& sets);

private:
    Blueprint repeatedBlueprint(const Bindings& example) const;

    Blueprint blueprint_;
    std::shared_ptr<Context> context_;
    std::size_t setsPerLaunch_;
    TableStore tables_;
    Plan single_;
    std::optional<Plan> repeated_;
};

} // namespace xmclrt::exec
