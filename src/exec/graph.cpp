#include "xmclrt/graph.hpp"

#include "exec/runner.hpp"
#include "ir/fail.hpp"

namespace xmclrt {
namespace {

struct Published
{
    std::mutex mutex;
    std::map<int64_t, std::shared_ptr<Graph>> graphs;
};

/// Never destroyed: when the process ends, the driver may be gone before it.
Published& published()
{
    static auto* const all = new Published;
    return *all;
}

[[noreturn]] void failAsUnpublished(int64_t id)
{
    fail(ErrorCode::InvalidOperation, "no graph is published under the id {}", id);
}

} // namespace

class Graph::Impl : public exec::Runner
{
    using Runner::Runner;
};

Graph::Graph(std::shared_ptr<const Model> model, std::shared_ptr<Context> context, GraphOptions options)
    : impl_(std::make_unique<Impl>(std::move(model), std::move(context), std::move(options)))
{
}

Graph::~Graph() = default;

const std::shared_ptr<const Model>& Graph::model() const
{
    return impl_->model();
}

const std::shared_ptr<Context>& Graph::context() const
{
    return impl_->context();
}

const GraphOptions& Graph::options() const
{
    return impl_->options();
}

std::vector<std::string> Graph::outputNames() const
{
    return exec::outputNamesOf(model()->info(), options());
}

MemoryNeeds Graph::memoryNeeds(const InputShapes& shapes) const
{
    return impl_->memoryNeeds(shapes);
}

void Graph::load(const InputShapes& shapes)
{
    impl_->load(shapes);
}

void Graph::enqueue(cl_command_queue queue, const std::vector<Argument>& inputs, const OutputProvider& provideOutputs)
{
    Commands commands{queue};
    impl_->enqueue(commands, inputs, provideOutputs);
}

Future Graph::submit(const Queue& queue, const std::vector<Argument>& inputs, const OutputProvider& provideOutputs,
                     Operands operands)
{
    if (queue.context() != context())
        fail(ErrorCode::InvalidArgument, "the queue belongs to another context or device than the graph");
    return queue.submit([&](Commands& commands) { impl_->enqueue(commands, inputs, provideOutputs); },
                        std::move(operands));
}

std::vector<LaunchProfile> Graph::profile(const std::vector<Argument>& inputs, const OutputProvider& provideOutputs)
{
    return impl_->profile(inputs, provideOutputs);
}

GraphOptions taskOptions(const Model& model, const ImageOptions& image, const Task& task, Precision precision)
{
    const std::vector<TensorInfo>& inputs = model.info().inputs;
    if (inputs.size() != 1)
        fail(ErrorCode::InvalidArgument,
             "a preset needs a model with one input, but this one has {}; run it as a graph", inputs.size());
    GraphOptions options{precision, {{inputs[0].name, image}}, {}};
    options.task = task;
    return options;
}

void publishGraph(int64_t id, std::shared_ptr<Graph> graph)
{
    const std::lock_guard lock(published().mutex);
    if (!published().graphs.try_emplace(id, std::move(graph)).second)
        fail(ErrorCode::InvalidOperation, "a graph is already published under the id {}; withdraw it first", id);
}

std::shared_ptr<Graph> findGraph(int64_t id)
{
    const std::lock_guard lock(published().mutex);
    const auto found = published().graphs.find(id);
    return found != published().graphs.end() ? found->second : nullptr;
}

std::shared_ptr<Graph> takeGraph(int64_t id)
{
    std::shared_ptr<Graph> graph = findGraph(id);
    if (!graph)
        failAsUnpublished(id);
    return graph;
}

void withdrawGraph(int64_t id)
{
    // The graph may be destroyed with it, after the lock has gone.
    decltype(Published::graphs)::node_type withdrawn;
    const std::lock_guard lock(published().mutex);
    withdrawn = published().graphs.extract(id);
    if (!withdrawn)
        failAsUnpublished(id);
}

} // namespace xmclrt
