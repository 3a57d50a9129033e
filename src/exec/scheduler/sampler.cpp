#include "exec/scheduler/sampler.hpp"

#include "exec/lowering.hpp"
#include "exec/scheduler/failure.hpp"
#include "exec/target.hpp"
#include "vision/frames.hpp"

#include <algorithm>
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
    : staging_(std::make_shared<Staging>(input, options.precision == Precision::FP16 &&
                                                    context->device().type != DeviceType::Cpu)),
      options_{Precision::FP32, options.images, {}}, queue_(context)
{
}

vision::Placement Sampler::place(const Frame& frame) const
{
    vision::checkedPlaneBytes(frame);
    const ModelInfo& staging = staging_->info();
    const TensorInfo& input = staging.inputs[0];
    const auto [tensor, region] =
        vision::placeFrame(options_.images.at(input.name), input, {frame.width, frame.height});
    const vision::ImageSize size = vision::imageSizeOf(input, tensor.shape);
    return {{staging.outputs[0].type.dtype, {1, size.height, size.width, tensor.shape[vision::channelAxisOf(input)]}},
            region};
}

void Sampler::sample(const Frame& frame, const DeviceTensor& slot, LaunchGate& gate)
{
    BoundInputs bound = bindInputs(staging_->info().inputs, options_, {frame}, *queue_.context());
    Request own{std::move(bound.signature), {std::move(bound.bindings), {{slot.buffer, slot.offset}}}};
    std::unique_lock lock(mutex_);
    waiting_.push_back(&own);
    turnHasEnded_.wait(lock, [&] { return own.isServed || !isServing_; });
    if (!own.isServed)
    {
        isServing_ = true;
        lock.unlock();
        gate.pass();
        lock.lock();
        const std::vector<Request*> requests = std::exchange(waiting_, {});
        lock.unlock();
        const std::optional<Error> failure = failureOf([&] { serve(requests); });
        lock.lock();
        isServing_ = false;
        for (Request* request : requests)
        {
            request->isServed = true;
            if (failure)
                request->failure = failure;
        }
        turnHasEnded_.notify_all();
    }
    if (own.failure)
        throw Error(*own.failure);
}

RepeatedPlan& Sampler::planFor(const Signature& signature)
{
    constexpr std::size_t mostPlans = 32;
    const auto known =
        std::find_if(plans_.begin(), plans_.end(), [&](const auto& plan) { return plan.first == signature; });
    if (known != plans_.end())
    {
        plans_.splice(plans_.begin(), plans_, known);
        return plans_.front().second;
    }
    const TensorInfo& input = staging_->info().inputs[0];
    // These kernels are the same for every vendor, so nothing is probed.
    ir::Target target = targetFor(claimedTraits(*queue_.context()), Precision::FP32,
                                  !vision::sizeFollowsFrame(options_.images.at(input.name), input));
    target.device = target.device.withoutVendorKernels();
    Blueprint blueprint = Blueprint::of(lower(*staging_, signature, options_, {}).graph, target);
    if (plans_.size() == mostPlans)
        plans_.pop_back();
    return plans_
        .emplace_front(std::piecewise_construct, std::tuple(signature),
                       std::forward_as_tuple(std::move(blueprint), queue_.context()))
        .second;
}

void Sampler::serve(std::vector<Request*> requests)
{
    Commands commands{queue()};
    for (auto first = requests.begin(), end = first; first != requests.end(); first = end)
    {
        const Signature& signature = (*first)->signature;
        end = std::partition(first, requests.end(),
                             [&](const Request* request) { return request->signature == signature; });
        const std::optional<Error> failure = failureOf([&] {
            std::vector<const Bindings*> sets;
            std::for_each(first, end, [&](const Request* request) { sets.push_back(&request->bindings); });
            planFor(signature).enqueue(commands, sets);
        });
        std::for_each(first, end, [&](Request* request) { request->failure = failure; });
    }
    finish(queue());
}

} // namespace xmclrt::exec
