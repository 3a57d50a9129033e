#include "precomp.hpp"

#include "errors.hpp"
#include "future.hpp"
#include "outputs.hpp"

#include <algorithm>

namespace cv::xmcl {
namespace {

class FutureImpl final : public Future
{
public:
    FutureImpl(xmclrt::Future work, std::shared_ptr<xmclrt::Context> context, std::vector<PendingOutput> outputs)
        : work_(std::move(work)), context_(std::move(context)), outputs_(std::move(outputs))
    {
    }

    bool isReady() const override { return work_.isReady(); }

    void wait() const override
    {
        translateErrors(CV_Func, [&] { work_.wait(); });
    }

    bool waitFor(double milliseconds) const override
    {
        if (!(milliseconds >= 0))
            XMCL_BAD_ARG("The time-out must not be negative, but is %g", milliseconds);
        constexpr double aCentury = 3.2e18;
        const std::chrono::nanoseconds timeout(static_cast<int64_t>(std::min(milliseconds * 1e6, aCentury)));
        return translateErrors(CV_Func, [&] { return work_.waitFor(timeout); });
    }

    void get(OutputArrayOfArrays outputs) const override
    {
        if (outputs_.empty())
            XMCL_ERROR(InvalidOperation, "Only a graph's run has outputs to get. Call wait().");
        translateErrors(CV_Func, [&] {
            work_.wait();
            copyOutputs(outputs);
        });
    }

    int64 getDeviceTime() const override
    {
        return translateErrors(CV_Func, [&] { return work_.deviceTime().count(); });
    }

    void onCompletion(const std::function<void(const Ptr<Future>&)>& callback) const override
    {
        if (!callback)
            XMCL_BAD_ARG("The completion callback is empty");
        const Ptr<Future> self = makePtr<FutureImpl>(*this);
        translateErrors(CV_Func, [&] { work_.onCompletion([self, callback](const auto&) { callback(self); }); });
    }

    void precede(const ocl::Queue& queue) const override
    {
        translateErrors(CV_Func, [&] {
            xmclrt::enqueueWait(queue.empty() ? currentTarget().queue : static_cast<cl_command_queue>(queue.ptr()),
                                {work_});
        });
    }

    void* ptr() const override { return work_.event(); }

private:
    void copyOutputs(OutputArrayOfArrays arrays) const
    {
        std::vector<xmclrt::TensorType> types;
        for (const PendingOutput& output : outputs_)
            types.push_back(output.type);
        const std::vector<Array> destinations = createOutputs(arrays, types);

        // The caller's queue may hold later runs, which only a copy to a UMat has to be in order with.
        Target target{context_, context_->queue()};
        const bool reachesDevice =
            std::any_of(destinations.begin(), destinations.end(), [](const Array& array) { return array.onDevice(); });
        if (reachesDevice)
            target = currentTarget();
        if (target.context->handle() != context_->handle())
            XMCL_BAD_ARG(
                "The calling thread is bound to another OpenCL context than the run. Get its outputs as Mats.");

        xmclrt::BufferPool noScratch;
        Job job(target, noScratch);
        for (size_t i = 0; i < outputs_.size(); ++i)
        {
            job.hold(outputs_[i].buffer);
            deliver(job, context_->queue(), {types[i], outputs_[i].buffer.handle(), 0, {}}, destinations[i]);
        }
        if (!reachesDevice)
            return;
        // The callback keeps the operands, so that no one has to wait for the copies.
        const xmclrt::Future copied = xmclrt::Queue(target.context, target.queue).marker(job.operands());
        copied.onCompletion([](const auto&) {});
        job.handOver(copied);
    }

    xmclrt::Future work_;
    std::shared_ptr<xmclrt::Context> context_;
    std::vector<PendingOutput> outputs_;
};

} // namespace

Future::~Future() = default;

Ptr<Future> makeFuture(const xmclrt::Future& work, const std::shared_ptr<xmclrt::Context>& context,
                       const std::vector<PendingOutput>& outputs)
{
    return makePtr<FutureImpl>(work, context, outputs);
}

} // namespace cv::xmcl
