#pragma once

#include "exec/lowering.hpp"
#include "exec/plan.hpp"

#include <list>

namespace xmclrt::exec {

/// Keeps a model's plans for the input signatures seen lately, and takes a run through its stages. Threads that share
/// it take turns.
class Runner
{
public:
    Runner(std::shared_ptr<const Model> model, std::shared_ptr<Context> context, GraphOptions options);

    const std::shared_ptr<const Model>& model() const { return model_; }
    const std::shared_ptr<Context>& context() const { return context_; }
    const GraphOptions& options() const { return options_; }

    MemoryNeeds memoryNeeds(const InputShapes& shapes) const;
    void load(const InputShapes& shapes);
    void enqueue(Commands& commands, const std::vector<Argument>& inputs, const OutputProvider& provideOutputs);
    std::vector<LaunchProfile> profile(const std::vector<Argument>& inputs, const OutputProvider& provideOutputs);

private:
    struct PlannedStage
    {
        Signature signature;
        /// The bytes of the answers that led here, one after another.
        std::vector<std::byte> answers;
        std::optional<Question> question;
        std::vector<TensorType> outputTypes;
        Plan plan;
        /// The outputs of a stage that is not the last.
        std::vector<Buffer> results;
    };
    using StageVisitor = std::function<void(Plan& plan, const Bindings& bindings, const Workspace::Blocks& workspace)>;

    void run(cl_command_queue queue, const std::vector<Argument>& inputs, const OutputProvider& provideOutputs,
             const StageVisitor& visit);
    void runOnNoItems(Signature signature, const OutputProvider& provideOutputs);
    PlannedStage& findOrCompile(const Signature& signature, const std::vector<std::byte>& answers,
                                const Progress& progress);
    void dropSparePlans(std::size_t inUse);
    ir::Target targetOf(const ir::DeviceTraits& device, const Signature& signature) const;
    Workspace& chooseWorkspace(cl_command_queue queue);

    std::shared_ptr<const Model> model_;
    std::shared_ptr<Context> context_;
    GraphOptions options_;
    std::vector<TensorInfo> inputs_;
    std::shared_ptr<TableStore> tables_;

    std::mutex mutex_;
    std::optional<ir::DeviceTraits> device_;
    /// The most recently used comes first.
    std::list<PlannedStage> stages_;
    /// That of the last run.
    std::shared_ptr<Workspace> workspace_;
    bool ownsWorkspace_ = false;
};

} // namespace xmclrt::exec
