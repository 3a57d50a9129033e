#include "exec/scheduler/sampler.hpp"

#include "exec/scheduler/failure.hpp"
#include "vision/frames.hpp"

#include <utility>

namespace xmclrt::exec {
namespace {

/// Takes the place of a model, and only stores its one input as a slot holds it.
class Staging final : public Model
{
public:
    Staging(const TensorInfo& input, bool storesHalves)
        : info_{{},
                {input},
                {{"slot", {storesHalves && input.type.dtype == DType::F32 ? DType::F16 : input.type.dtype, {}}, false}},
                {},
                {}}
    {
    }

    const ModelInfo& info() const override { return info_; }

    std::vector<ir::Value> build(ir::Builder& builder, const std::vector<ir::Value>& inputs,
                                 const std::vector<std::string>& /*outputNames*/) const override
    {
        return {vision::channelsLast(builder, info_.inputs[0], builder.cast(inputs[0], info_.outputs[0].type.dtype))};
    }

private:
    ModelInfo info_;
};

} // namespace

Sampler::Sampler(const std::shared_ptr<Context>& context, const TensorInfo& input, const GraphOptions& options)
    : runner_(std::make_shared<Staging>(input, options.precision == Precision::FP16 &&
                                                   context->device().type != DeviceType::Cpu),
              context, {Precision::FP32, options.images, {}}),
      queue_(context)
{
}

vision::Placement Sampler::place(const Frame& frame) const
{
    vision::checkedPlaneBytes(frame);
    const ModelInfo& staging = runner_.model()->info();
    const TensorInfo& input = staging.inputs[0];
    const auto [tensor, region] =
        vision::placeFrame(runner_.options().images.at(input.name), input, {frame.width, frame.height});
    const vision::ImageSize size = vision::imageSizeOf(input, tensor.shape);
    return {{staging.outputs[0].type.dtype, {1, size.height, size.width, tensor.shape[vision::channelAxisOf(input)]}},
            region};
}

void Sampler::sample(const Frame& frame, const DeviceTensor& slot)
{
    Request own{frame, slot};
    std::unique_lock lock(mutex_);
    waiting_.push_back(&own);
    turnHasEnded_.wait(lock, [&] { return own.isServed || !isServing_; });
    if (!own.isServed)
    {
        const std::vector<Request*> requests = std::exchange(waiting_, {});
        isServing_ = true;
        lock.unlock();
        serve(requests);
        lock.lock();
        isServing_ = false;
        for (Request* request : requests)
            request->isServed = true;
        turnHasEnded_.notify_all();
    }
    if (own.failure)
        throw Error(*own.failure);
}

void Sampler::serve(const std::vector<Request*>& requests)
{
    Commands commands{queue()};
    for (Request* request : requests)
        request->failure = failureOf([&] {
            runner_.enqueue(commands, {request->frame}, [&](const auto&) { return std::vector{request->slot}; });
        });
    if (const std::optional<Error> failure = failureOf([&] { finish(queue()); }))
        for (Request* request : requests)
            request->failure = failure;
}

} // namespace xmclrt::exec
