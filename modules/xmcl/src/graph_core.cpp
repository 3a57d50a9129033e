#include "precomp.hpp"

#include "graph_core.hpp"
#include "inputs.hpp"
#include "model.hpp"
#include "params.hpp"

namespace cv::xmcl {

GraphCore::GraphCore(std::shared_ptr<const xmclrt::Model> model, xmclrt::GraphOptions options,
                     ocl::OpenCLExecutionContext context, UMat weightMemory)
    : model_(std::move(model)), options_(std::move(options)), context_(std::move(context)),
      weightMemory_(std::move(weightMemory))
{
}

GraphCore::GraphCore(const std::shared_ptr<xmclrt::Graph>& loaded)
    : model_(loaded->model()), options_(loaded->options()), taken_(loaded)
{
}

GraphCore::GraphCore(const Ptr<Model>& model, const ImageParams& image, const xmclrt::Task& task, Precision precision)
    : model_(runnableModel(model)), options_(xmclrt::taskOptions(*model_, toRuntime(image), task, toRuntime(precision)))
{
}

GraphCore::Binder GraphCore::binderOf(const Frame& frame)
{
    return [&](Job& job, const xmclrt::Graph&) { return std::vector<xmclrt::Argument>{bindFrame(job, frame)}; };
}

GraphCore::Binder GraphCore::binderOf(const Frame& frame, const Crops& crops)
{
    return [&](Job& job, const xmclrt::Graph&) { return std::vector<xmclrt::Argument>{bindCrops(job, frame, crops)}; };
}

GraphCore::Tensors GraphCore::inScratch(const Turn& /*turn*/, Outputs& outputs,
                                        const std::vector<xmclrt::TensorType>& types)
{
    Tensors tensors;
    for (const xmclrt::TensorType& type : types)
        tensors.push_back(outputs.addScratch(type));
    return tensors;
}

void GraphCore::enqueue(const char* publicName, const Binder& bind, const Placer& place, const Finisher& finish)
{
    takeTurn(publicName, [&](const Turn& turn) {
        auto& [scratch, queue] = turn.queues.find(turn.target);
        queue.releaseEnded();
        Job job(turn.target, turn.scratch);
        Outputs outputs(job, scratch);
        Tensors tensors;
        turn.graph->enqueue(queue.handle(), bind(job, *turn.graph), [&](const std::vector<xmclrt::TensorType>& types) {
            tensors = place(turn, outputs, types);
            for (size_t i = 0; i < types.size(); ++i)
                tensors[i].type = types[i];
            return tensors;
        });
        if (finish)
            finish(turn, outputs, tensors);
        outputs.deliverDetours();
        job.handOver(queue.marker(job.operands()));
    });
}

Target GraphCore::target() const
{
    Target current = currentTarget();
    if (!taken_)
        return current;
    const std::shared_ptr<xmclrt::Context>& home = taken_->context();
    const bool isThere =
        home->handle() == current.context->handle() && home->device().handle == current.context->device().handle;
    return {home, isThere ? current.queue : home->queue()};
}

GraphCore::Turn GraphCore::load(const Target& target)
{
    if (!loaded_ || loaded_->graph->context() != target.context)
    {
        loaded_.reset();
        auto loaded = std::make_unique<Loaded>();
        loaded->graph = graphFor(target);
        if (!std::holds_alternative<std::monostate>(options_.task))
            loaded->painter.emplace(*loaded->graph);
        loaded_ = std::move(loaded);
    }
    return {target, loaded_->graph, loaded_->scratch, loaded_->queues, loaded_->painter ? &*loaded_->painter : nullptr};
}

std::shared_ptr<xmclrt::Graph> GraphCore::graphFor(const Target& target) const
{
    if (taken_)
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

} // namespace cv::xmcl
