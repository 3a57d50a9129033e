#pragma once

#include "exec/lowering.hpp"
#include "exec/plan.hpp"

#include <list>

namespace xmclrt::exec {

/// Keeps a model's plans for the input signatures seen lately, and binds the caller's tensors to them.
class Runner
{
public:
    struct Prepared
    {
        Signature signature;
        std::vector<TensorType> outputTypes;
        Plan plan;
    };

    Runner(std::shared_ptr<const Model> model, std::shared_ptr<Context> context, GraphOptions options, Head head = {});

    /// Valid until the next call.
    Prepared& prepare(cl_command_queue queue, const std::vector<Argument>& inputs);
    void enqueue(cl_command_queue queue, Prepared& prepared, const std::vector<Argument>& inputs,
                 const std::vector<DeviceTensor>& outputs);
    std::vector<LaunchProfile> profile(const std::vector<Argument>& inputs, const std::vector<DeviceTensor>& outputs);

    const Context& context() const { return *context_; }

private:
    Signature signatureOf(cl_command_queue queue, const std::vector<Argument>& inputs) const;
    Prepared compile(Signature signature);
    bool hasFixedSizes() const;
    void orderAfterLastRun(cl_command_queue queue);

    std::shared_ptr<const Model> model_;
    std::shared_ptr<Context> context_;
    GraphOptions options_;
    Head head_;
    ir::Target target_;
    std::vector<bool> decidesShapes_;
    TableStore tables_;
    /// The most recently used comes first.
    std::list<Prepared> plans_;
    QueueHandle lastQueue_;
};

} // namespace xmclrt::exec
