#pragma once

#include "exec/lowering.hpp"
#include "exec/plan.hpp"

#include <list>

namespace xmclrt::exec {

/// Keeps a model's plans for the input signatures seen lately, and takes a run through its stages.
class Runner
{
public:
    Runner(std::shared_ptr<const Model> model, std::shared_ptr<Context> context, GraphOptions options, Head head = {});

    void enqueue(cl_command_queue queue, const std::vector<Argument>& inputs, const OutputProvider& provideOutputs);
    std::vector<LaunchProfile> profile(const std::vector<Argument>& inputs, const OutputProvider& provideOutputs);

    const Context& context() const { return *context_; }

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
    using StageVisitor = std::function<void(Plan& plan, const Bindings& bindings)>;

    void run(cl_command_queue queue, const std::vector<Argument>& inputs, const OutputProvider& provideOutputs,
             const StageVisitor& visit);
    std::vector<Binding> bindInputs(const Signature& signature, const std::vector<Argument>& inputs) const;
    PlannedStage& findOrCompile(const Signature& signature, const std::vector<std::byte>& answers,
                                const Progress& progress);
    bool hasFixedSizes() const;
    void orderAfterLastRun(cl_command_queue queue);

    std::shared_ptr<const Model> model_;
    std::shared_ptr<Context> context_;
    GraphOptions options_;
    Head head_;
    std::vector<TensorInfo> inputs_;
    ir::Target target_;
    TableStore tables_;
    /// The most recently used comes first.
    std::list<PlannedStage> stages_;
    QueueHandle lastQueue_;
};

} // namespace xmclrt::exec
