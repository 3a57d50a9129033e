#include "precomp.hpp"

#include "errors.hpp"
#include "inputs.hpp"
#include "model.hpp"
#include "outputs.hpp"
#include "params.hpp"

#include <deque>
#include <optional>

namespace cv::xmcl {
namespace {

xmclrt::GraphOptions toRuntime(const GraphParams& params)
{
    xmclrt::GraphOptions options;
    options.precision = xmcl::toRuntime(params.precision);
    options.outputs = params.outputs;
    for (const auto& [name, image] : params.images)
        options.images[name] = xmcl::toRuntime(image);
    for (const auto& [name, shape] : params.shapes)
        options.shapes[name].assign(shape.begin(), shape.end());
    return options;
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
        : model_(runnableModel(model)), options_(toRuntime(params))
    {
    }

    void run(InputArrayOfArrays inputs, OutputArrayOfArrays outputs) override
    {
        translateErrors(CV_Func, [&] { runOn(currentTarget(), listArrays(inputs), outputs); });
    }

private:
    struct Loaded
    {
        xmclrt::Graph graph;
        std::vector<xmclrt::Buffer> scratch{};
        /// Oldest first, and all on one queue.
        std::deque<std::unique_ptr<Job>> running{};
    };

    void runOn(const Target& target, const std::vector<Array>& inputs, OutputArrayOfArrays outputArrays)
    {
        Loaded& loaded = loaded_.get(target, [&] { return Loaded{{model_, target.context, options_}}; });
        // Runs share one workspace, so those on another queue must end before this one starts.
        auto& running = loaded.running;
        while (!running.empty() && (running.front()->queue() != target.queue || running.front()->finished()))
            running.pop_front();

        auto job = std::make_unique<Job>(target, loaded.scratch);
        const std::vector<xmclrt::Argument> arguments = bindInputs(*job, inputs);
        std::optional<Outputs> outputs;
        loaded.graph.enqueue(target.queue, arguments, [&](const std::vector<xmclrt::TensorType>& types) {
            return outputs.emplace(*job, outputArrays, types).tensors();
        });
        outputs->deliver();
        job->submit();
        if (!job->usesHostMemory())
            running.push_back(std::move(job));
    }

    std::vector<xmclrt::Argument> bindInputs(Job& job, const std::vector<Array>& arrays) const
    {
        const std::vector<xmclrt::TensorInfo>& inputs = model_->info().inputs;
        if (arrays.size() != inputs.size())
            CV_Error_(Error::StsBadArg, ("The model has %zu input(s), but got %zu. Pass one array for each of "
                                         "Model::getInputNames().",
                                         inputs.size(), arrays.size()));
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
    PerContext<Loaded> loaded_;
};

} // namespace

Graph::~Graph() = default;

Ptr<Graph> Graph::create(const Ptr<Model>& model, const GraphParams& params)
{
    return translateErrors(CV_Func, [&] { return makePtr<GraphImpl>(model, params); });
}

} // namespace cv::xmcl
