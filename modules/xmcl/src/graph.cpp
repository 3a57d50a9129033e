#include "precomp.hpp"

#include "future.hpp"
#include "graph_core.hpp"
#include "inputs.hpp"
#include "model.hpp"
#include "params.hpp"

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
    for (const auto& [name, image] : params.imageOutputs)
        options.imageOutputs[name] = {image.scale, image.offset, image.swapRB};
    options.shapes = toRuntime(params.shapes);
    options.workspace = runtimeWorkspace(params.workspace);
    return options;
}

/// Binds one array for each of the model's inputs.
class Inputs
{
public:
    explicit Inputs(InputArrayOfArrays arrays)
        : arrays_(arrays), count_(isArrayList(arrays) ? arrays.total() : arrays.kind() != _InputArray::NONE)
    {
    }

    std::vector<xmclrt::Argument> operator()(Job& job, const xmclrt::Graph& graph) const
    {
        const std::vector<xmclrt::TensorInfo>& inputs = graph.model()->info().inputs;
        if (count_ != inputs.size())
            XMCL_BAD_ARG("The model has %zu input(s), but got %zu. Pass one array for each of Model::getInputNames().",
                         inputs.size(), count_);
        std::vector<xmclrt::Argument> arguments;
        for (const xmclrt::TensorInfo& input : inputs)
        {
            const Array array(arrays_, isArrayList(arrays_) ? static_cast<int>(arguments.size()) : -1);
            if (graph.options().images.count(input.name) == 0)
                arguments.emplace_back(bindTensor(job, array, input));
            else
                arguments.emplace_back(bindFrame(job, array.onDevice() ? Frame(array.umat()) : Frame(array.mat())));
        }
        return arguments;
    }

private:
    const _InputArray& arrays_;
    size_t count_;
};

class GraphImpl final : public Graph, public GraphCore
{
public:
    GraphImpl(const Ptr<Model>& model, const GraphParams& params)
        : GraphCore(runnableModel(model), optionsOf(params), params.context, params.weightMemory)
    {
    }

    explicit GraphImpl(const std::shared_ptr<xmclrt::Graph>& graph) : GraphCore(graph) {}

    void run(InputArrayOfArrays inputs, OutputArrayOfArrays outputs) override
    {
        runOn(Inputs(inputs), outputs, noArray());
    }
    void run(const Frame& frame, OutputArrayOfArrays outputs) override { runOn(binderOf(frame), outputs, noArray()); }

    void run(const Frame& frame, const Crops& crops, OutputArrayOfArrays outputs, OutputArray transforms) override
    {
        runOn(binderOf(frame, crops), outputs, transforms);
    }

    Ptr<Future> submit(InputArrayOfArrays inputs) override { return submitOn(Inputs(inputs)); }
    Ptr<Future> submit(const Frame& frame) override { return submitOn(binderOf(frame)); }

    MemoryNeeds getMemoryNeeds(const Shapes& shapes) override
    {
        const xmclrt::MemoryNeeds found =
            takeTurn(CV_Func, [&](const Turn& turn) { return turn.graph->memoryNeeds(toRuntime(shapes)); });
        MemoryNeeds needs;
        needs.weights = found.weightBytes;
        needs.workspace = found.workspaceBytes;
        needs.inputs = xmclrt::bytesOfEach(found.inputs);
        needs.outputs = xmclrt::bytesOfEach(found.outputs);
        return needs;
    }

    void load(const Shapes& shapes) override
    {
        takeTurn(CV_Func, [&](const Turn& turn) { turn.graph->load(toRuntime(shapes)); });
    }

    Ptr<Model> getModel() const override { return toOpenCV(model()); }

    void publish(int64 id) override
    {
        takeTurn(CV_Func, [&](const Turn& turn) { xmclrt::publishGraph(id, turn.graph); });
    }

private:
    void runOn(const Binder& bind, OutputArrayOfArrays arrays, OutputArray transforms)
    {
        enqueue("run", bind, [&](const Turn& turn, Outputs& outputs, const std::vector<xmclrt::TensorType>& types) {
            std::vector<OutputType> seen = outputTypesOf(*turn.graph, types);
            seen.resize(turn.graph->outputNames().size());
            std::vector<xmclrt::DeviceTensor> tensors = outputs.add(arrays, seen);
            if (types.size() > tensors.size())
                tensors.push_back(transforms.needed() ? outputs.add(transforms, {{types.back()}})[0]
                                                      : outputs.addScratch(types.back()));
            return tensors;
        });
    }

    Ptr<Future> submitOn(const Binder& bind)
    {
        return takeTurn("submit", [&](const Turn& turn) {
            Job job(turn.target, turn.scratch, Job::Returns::AtOnce);
            std::vector<PendingOutput> outputs;
            const auto provideOutputs = [&](const std::vector<xmclrt::TensorType>& types) {
                std::vector<xmclrt::DeviceTensor> tensors;
                for (const OutputType& seen : outputTypesOf(*turn.graph, types))
                {
                    outputs.push_back({seen, job.takeScratch(seen.type.bytes())});
                    tensors.push_back({types[tensors.size()], outputs.back().buffer.handle(), 0, {}});
                }
                return tensors;
            };
            const xmclrt::Future work = turn.graph->submit(turn.queues.find(turn.target).queue, bind(job, *turn.graph),
                                                           provideOutputs, job.operands());
            job.handOver(work);
            return makeFuture(work, turn.target.context, outputs);
        });
    }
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
