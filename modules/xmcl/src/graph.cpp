#include "precomp.hpp"

#include "context.hpp"
#include "errors.hpp"
#include "future.hpp"
#include "inputs.hpp"
#include "model.hpp"
#include "outputs.hpp"
#include "params.hpp"

#include <mutex>
#include <optional>

namespace cv::xmcl {
namespace {

/// All but the weights' memory, which needs the context.
xmclrt::GraphOptions optionsOf(const GraphParams& params)
{
    xmclrt::GraphOptions options;
    options.precision = toRuntime(params.precision);
    options.outputs = params.outputs;
    for (const auto& [name, image] : params.images)
        options.images[name] = toRuntime(image);
    options.shapes = toRuntime(params.shapes);
    options.workspace = runtimeWorkspace(params.workspace);
    return options;
}

std::vector<size_t> bytesOfEach(const std::vector<xmclrt::TensorType>& types)
{
    std::vector<size_t> bytes;
    for (const xmclrt::TensorType& type : types)
        bytes.push_back(type.bytes());
    return bytes;
}

std::vector<Array> listArrays(InputArrayOfArrays arrays)
{
    std::vector<Array> list;
    if (isArrayList(arrays))
        for (size_t i = 0; i < arrays.total(); ++i)
            list.emplace_back(arrays, static_cast<int>(i));
    else if (arrays.kind() != _InputArray::NONE)
        list.emplace_back(arrays);
    return list;
}

class GraphImpl final : public Graph
{
public:
    GraphImpl(const Ptr<Model>& model, const GraphParams& params)
        : model_(runnableModel(model)), options_(optionsOf(params)), context_(params.context),
          weightMemory_(params.weightMemory)
    {
    }

    explicit GraphImpl(const std::shared_ptr<xmclrt::Graph>& graph)
        : model_(graph->model()), options_(graph->options()), taken_(graph)
    {
    }

    void run(InputArrayOfArrays inputs, OutputArrayOfArrays outputArrays) override
    {
        takeTurn(CV_Func, [&](const Target& target, Loaded& loaded) {
            const xmclrt::Queue queue = loaded.queues.find(target);
            const std::vector<Array> arrays = listArrays(inputs);
            Job job(target, loaded.scratch);
            std::optional<Outputs> outputs;
            loaded.graph->enqueue(target.queue, bindInputs(job, arrays), [&](const auto& types) {
                return outputs.emplace(job, outputArrays, types).tensors();
            });
            outputs->deliverDetours();
            job.handOver(queue.marker(job.operands()));
        });
    }

    Ptr<Future> submit(InputArrayOfArrays inputs) override
    {
        return takeTurn(CV_Func, [&](const Target& target, Loaded& loaded) {
            const xmclrt::Queue queue = loaded.queues.find(target);
            const std::vector<Array> arrays = listArrays(inputs);
            Job job(target, loaded.scratch, Job::Returns::AtOnce);
            std::vector<PendingOutput> outputs;
            const auto provideOutputs = [&](const std::vector<xmclrt::TensorType>& types) {
                std::vector<xmclrt::DeviceTensor> tensors;
                for (const xmclrt::TensorType& type : types)
                {
                    outputs.push_back({type, job.takeScratch(type.bytes())});
                    tensors.push_back({type, outputs.back().buffer.handle(), 0, {}});
                }
                return tensors;
            };
            const xmclrt::Future work =
                loaded.graph->submit(queue, bindInputs(job, arrays), provideOutputs, job.operands());
            job.handOver(work);
            return makeFuture(work, target.context, outputs);
        });
    }

    MemoryNeeds getMemoryNeeds(const Shapes& shapes) override
    {
        const xmclrt::MemoryNeeds found = takeTurn(
            CV_Func, [&](const Target&, Loaded& loaded) { return loaded.graph->memoryNeeds(toRuntime(shapes)); });
        MemoryNeeds needs;
        needs.weights = found.weightBytes;
        needs.workspace = found.workspaceBytes;
        needs.inputs = bytesOfEach(found.inputs);
        needs.outputs = bytesOfEach(found.outputs);
        return needs;
    }

    void load(const Shapes& shapes) override
    {
        takeTurn(CV_Func, [&](const Target&, Loaded& loaded) { loaded.graph->load(toRuntime(shapes)); });
    }

    Ptr<Model> getModel() const override { return toOpenCV(model_); }

    void publish(int64 id) override
    {
        takeTurn(CV_Func, [&](const Target&, Loaded& loaded) { xmclrt::publishGraph(id, loaded.graph); });
    }

private:
    struct Loaded
    {
        std::shared_ptr<xmclrt::Graph> graph;
        xmclrt::BufferPool scratch{};
        /// Last, since it waits for the runs.
        RecentQueues queues{};
    };

    /// Calls `action` with the graph as it is loaded in its context.
    template <typename Action>
    std::invoke_result_t<Action, const Target&, Loaded&> takeTurn(const char* publicName, Action action)
    {
        return translateErrors(publicName, [&] {
            const ContextScope scope(context_);
            const std::lock_guard lock(mutex_);
            const Target target = currentTarget();
            return action(target, loaded_.get(target, [&] { return Loaded{graphFor(target)}; }));
        });
    }

    std::shared_ptr<xmclrt::Graph> graphFor(const Target& target) const
    {
        if (taken_ && taken_->context() == target.context)
            return taken_;
        xmclrt::GraphOptions options = options_;
        if (!weightMemory_.empty())
        {
            options.weightMemory = wholeBufferOf(weightMemory_, "GraphParams::weightMemory");
            // The weights are written through another queue than the caller's last use of that memory.
            xmclrt::finish(target.queue);
        }
        return std::make_shared<xmclrt::Graph>(model_, target.context, std::move(options));
    }

    std::vector<xmclrt::Argument> bindInputs(Job& job, const std::vector<Array>& arrays) const
    {
        const std::vector<xmclrt::TensorInfo>& inputs = model_->info().inputs;
        if (arrays.size() != inputs.size())
            XMCL_BAD_ARG("The model has %zu input(s), but got %zu. Pass one array for each of "
                         "Model::getInputNames().",
                         inputs.size(), arrays.size());
        std::vector<xmclrt::Argument> arguments;
        for (size_t i = 0; i < inputs.size(); ++i)
        {
            if (options_.images.count(inputs[i].name))
                arguments.emplace_back(bindFrame(job, arrays[i]));
            else
                arguments.emplace_back(bindTensor(job, arrays[i], inputs[i]));
        }
        return arguments;
    }

    std::shared_ptr<const xmclrt::Model> model_;
    xmclrt::GraphOptions options_;
    ocl::OpenCLExecutionContext context_;
    UMat weightMemory_;
    std::shared_ptr<xmclrt::Graph> taken_;
    std::mutex mutex_;
    PerContext<Loaded> loaded_;
};

} // namespace

Graph::~Graph() = default;

Ptr<Graph> Graph::create(const Ptr<Model>& model, const GraphParams& params)
{
    return translateErrors(CV_Func, [&] { return makePtr<GraphImpl>(model, params); });
}

Ptr<Graph> Graph::take(int64 id)
{
    return translateErrors(CV_Func, [&] { return makePtr<GraphImpl>(xmclrt::takeGraph(id)); });
}

void Graph::withdraw(int64 id)
{
    translateErrors(CV_Func, [&] { xmclrt::withdrawGraph(id); });
}

} // namespace cv::xmcl
