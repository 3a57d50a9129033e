#pragma once

#include "device/commands.hpp"
#include "exec/arena.hpp"
#include "exec/bindings.hpp"
#include "exec/table_store.hpp"
#include "kernels/candidates.hpp"

namespace xmclrt::exec {

/// A step with its kernel chosen.
struct CompiledStep
{
    kernels::Launch launch;
    /// All but the times.
    LaunchProfile description;
    /// For a chain, these take its place.
    std::vector<LaunchProfile> rounds{};
};

CompiledStep compileStep(const kernels::Job& job, const kernels::Candidate& candidate);

/// All of a plan that needs no device.
struct Blueprint
{
    std::vector<ir::Storage> storages;
    std::vector<CompiledStep> steps;
    ArenaPlan arena;

    /// Each step gets the kernel that is expected to be fastest, or the first whose name starts with `preferred`.
    static Blueprint of(const ir::Schedule& schedule, const ir::Target& target, const std::string& preferred = "");
    /// Schedules the graph, does the same, and joins the steps into as few launches as suit the target.
    static Blueprint of(const ir::Graph& graph, const ir::Target& target);

    /// The weights and other constants that the steps read, each once.
    Tables tables() const;
};

/// Built kernels with all their arguments set but the caller's own tensors and the workspace.
class Plan
{
public:
    Plan(const Blueprint& blueprint, Context& context, TableStore& tables);

    const std::vector<std::size_t>& blockBytes() const { return blockBytes_; }
    /// Whether a run touches only the caller's tensors, so that another may run beside it.
    bool isReentrant() const;

    /// Allocates nothing, builds nothing and does not wait.
    void enqueue(Commands& commands, const Bindings& bindings, const Workspace::Blocks& workspace);

    /// Runs several times on a queue with profiling, and gives the median time of each launch, or of each round in it.
    std::vector<LaunchProfile> profile(cl_command_queue queue, const Bindings& bindings,
                                       const Workspace::Blocks& workspace);

private:
    /// A kernel argument that is not known when the plan is made.
    struct LateArgument
    {
        cl_uint position;
        ir::Storage::Kind kind;
        /// Which input, output or block of the workspace.
        std::size_t index;
        std::size_t byteOffset;
    };

    struct BoundKernel
    {
        KernelHandle kernel;
        Range global;
        Range local;
        LaunchProfile description;
        std::vector<LaunchProfile> rounds{};
        Buffer ownMemory{};
        std::vector<LateArgument> callerArguments{};
        std::vector<LateArgument> workspaceArguments{};
    };

    void setArguments(BoundKernel& bound, const kernels::Launch& launch, const Blueprint& blueprint,
                      const Context& context, TableStore& tables);
    void bindWorkspace(const Workspace::Blocks& workspace);

    std::vector<std::size_t> blockBytes_;
    /// Whether that is how its chains time their rounds.
    bool countsCycles_;
    uint64_t workspaceGeneration_ = 0;
    std::vector<std::shared_ptr<const Buffer>> tables_;
    std::vector<BoundKernel> kernels_;
};

} // namespace xmclrt::exec
