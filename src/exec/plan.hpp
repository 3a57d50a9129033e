#pragma once

#include "device/handles.hpp"
#include "exec/table_store.hpp"
#include "kernels/candidates.hpp"
#include "xmclrt/graph.hpp"

namespace xmclrt::exec {

/// A step with its kernel chosen.
struct CompiledStep
{
    kernels::Launch launch;
    /// All but the times.
    LaunchProfile description;
};

CompiledStep compileStep(const kernels::Job& job, const kernels::Candidate& candidate);

/// Each step with the kernel that is expected to be fastest.
std::vector<CompiledStep> compileSteps(const ir::Schedule& schedule, const ir::Target& target);

/// A place in a buffer or, for an input that is passed by value, its contents.
struct Binding
{
    cl_mem buffer = nullptr;
    std::size_t offset = 0;
    std::vector<int32_t> value;
};

struct Bindings
{
    std::vector<Binding> inputs;
    std::vector<Binding> outputs;
};

/// Device memory for a schedule's workspace storages.
struct Workspace
{
    std::vector<Buffer> blocks;
    /// By storage.
    std::vector<Binding> places;
};

Workspace allocateWorkspace(const ir::Schedule& schedule, const ir::Target& target, const Context& context);

/// Built kernels with all their arguments set but the caller's own tensors.
class Plan
{
public:
    Plan(const std::vector<ir::Storage>& storages, const std::vector<CompiledStep>& steps, Workspace workspace,
         Context& context, TableStore& tables);

    /// Allocates nothing, builds nothing and does not wait. `events` receives one for each launch.
    void enqueue(cl_command_queue queue, const Bindings& bindings, std::vector<EventHandle>* events = nullptr);

    /// Runs several times on a queue of its own, and gives each launch's median time.
    std::vector<LaunchProfile> profile(const Context& context, const Bindings& bindings);

private:
    /// A kernel argument that comes from the caller on each run.
    struct LateArgument
    {
        cl_uint position;
        ir::Storage::Kind kind;
        int index;
        int64_t byteOffset;
    };

    struct BoundKernel
    {
        KernelHandle kernel;
        std::vector<LateArgument> lateArguments;
        std::size_t globalSize;
        std::size_t localSize;
        LaunchProfile description;
    };

    void setArguments(BoundKernel& bound, const kernels::Launch& launch, const std::vector<ir::Storage>& storages,
                      const Context& context, TableStore& tables);

    Workspace workspace_;
    std::vector<std::shared_ptr<const Buffer>> tables_;
    std::vector<BoundKernel> kernels_;
};

} // namespace xmclrt::exec
