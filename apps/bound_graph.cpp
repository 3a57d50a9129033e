#include "bound_graph.hpp"

#include "inputs.hpp"
#include "preparation_notice.hpp"

#include <utility>

namespace xmcl_command {

using namespace xmclrt;

namespace {

std::shared_ptr<const Model> readSupportedModel(const Options& options)
{
    auto model = Model::fromFile(options.model, {{}, options.trustBinaries});
    model->requireSupported();
    return model;
}

GraphOptions graphOptions(const ModelInfo& model, const Options& options, bool pinShapes)
{
    return {options.runtimePrecision(), {}, options.tensors, pinShapes, givenShapes(model, options.shapes),
            !options.noFusion};
}

} // namespace

BoundGraph BoundGraph::onFiles(const Options& options)
{
    const auto model = readSupportedModel(options);
    return {model, readInputs(model->info(), options.inputs), options, /*pinShapes=*/false};
}

BoundGraph BoundGraph::forTiming(const Options& options)
{
    const auto model = readSupportedModel(options);
    return {model, randomInputs(model->info(), chooseShapes(model->info(), options.shapes)), options,
            /*pinShapes=*/true};
}

BoundGraph::BoundGraph(const std::shared_ptr<const Model>& model, const std::vector<HostTensor>& inputs,
                       const Options& options, bool pinShapes)
    : context_(Context::open(selectDevice(options.device))),
      graph_(model, context_, graphOptions(model->info(), options, pinShapes))
{
    for (const HostTensor& input : inputs)
    {
        buffers_.push_back(Buffer::copyOf(*context_, input.data.get(), input.type.bytes()));
        inputs_.emplace_back(DeviceTensor{input.type, buffers_.back().handle(), 0, {}});
    }
}

OutputProvider BoundGraph::outputProvider()
{
    // The inputs never change, so neither do the outputs' types.
    return [this](const std::vector<TensorType>& types) {
        while (outputs_.size() < types.size())
        {
            const TensorType& type = types[outputs_.size()];
            outputs_.push_back({type, buffers_.emplace_back(*context_, type.bytes()).handle(), 0, {}});
        }
        return outputs_;
    };
}

void BoundGraph::run()
{
    const auto notice = std::exchange(hasRun_, true) ? nullptr : std::make_unique<PreparationNotice>();
    graph_.enqueue(context_->queue(), inputs_, outputProvider());
    finish(context_->queue());
}

std::vector<LaunchProfile> BoundGraph::profile()
{
    return graph_.profile(inputs_, outputProvider());
}

std::vector<HostTensor> BoundGraph::readOutputs() const
{
    std::vector<HostTensor> tensors;
    for (const DeviceTensor& output : outputs_)
    {
        std::vector<std::byte> bytes(output.type.bytes());
        readBuffer(context_->queue(), output.buffer, 0, bytes.size(), bytes.data());
        tensors.push_back(HostTensor::fromBytes(output.type, std::move(bytes)));
    }
    return tensors;
}

} // namespace xmcl_command
