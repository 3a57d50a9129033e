#include "precomp.hpp"

#include "errors.hpp"
#include "future.hpp"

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
        return translateErrors(CV_Func, [&] { return work_.waitFor(durationOf(milliseconds, "The time-out")); });
    }

    void get(OutputArrayOfArrays outputs) const override
    {
        if (outputs_.empty())
            XMCL_ERROR(InvalidOperation, "Only a graph's run has outputs to get. Call wait().");
        translateErrors(CV_Func, [&] {
            work_.wait();
            copyOutputs(context_, outputs_, outputs);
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
    xmclrt::Future work_;
    std::shared_ptr<xmclrt::Context> context_;
    std::vector<PendingOutput> outputs_;
};

} // namespace

void copyOutputs(const std::shared_ptr<xmclrt::Context>& context, const std::vector<PendingOutput>& outputs,
                 OutputArrayOfArrays arrays)
{
    std::vector<OutputType> types;
    for (const PendingOutput& output : outputs)
        types.push_back(output.seen);
    const std::vector<Array> destinations = createOutputs(arrays, types);

    // The caller's queue may hold later runs, which only a copy to a UMat has to be in order with.
    Target target{context, context->queue()};
    const bool reachesDevice =
        std::any_of(destinations.begin(), destinations.end(), [](const Array& array) { return array.onDevice(); });
    if (reachesDevice)
        target = currentTarget();
    if (target.context->handle() != context->handle())
        XMCL_BAD_ARG("The calling thread is bound to another OpenCL context than the run. Get its outputs as Mats.");

    xmclrt::BufferPool noScratch;
    Job job(target, noScratch);
    for (size_t i = 0; i < outputs.size(); ++i)
    {
        job.hold(outputs[i].buffer);
        deliver(job, context->queue(), {types[i].type, outputs[i].buffer.handle(), outputs[i].offset, {}},
                destinations[i]);
    }
    if (!reachesDevice)
        return;
    // The callback keeps the operands, so that no one has to wait for the copies.
    const xmclrt::Future copied = xmclrt::Queue(target.context, target.queue).marker(job.operands());
    copied.onCompletion([](const auto&) {});
    job.handOver(copied);
}

std::chrono::nanoseconds durationOf(double milliseconds, const char* name)
{
    if (!(milliseconds >= 0))
        XMCL_BAD_ARG("%s must not be negative, but is %g", name, milliseconds);
    constexpr double aCentury = 3.2e18;
    return std::chrono::nanoseconds(static_cast<int64_t>(std::min(milliseconds * 1e6, aCentury)));
}

Future::~Future() = default;

Ptr<Future> makeFuture(const xmclrt::Future& work, const std::shared_ptr<xmclrt::Context>& context,
                       const std::vector<PendingOutput>& outputs)
{
    return makePtr<FutureImpl>(work, context, outputs);
}

} // namespace cv::xmcl
