#include "precomp.hpp"

#include "future.hpp"
#include "graph_core.hpp"
#include "inputs.hpp"
#include "results.hpp"
#include "xmclrt/scheduler.hpp"

namespace cv::xmcl {
namespace {

/// What a frame's results are made by, and seen through.
using Description = std::shared_ptr<const xmclrt::Graph>;

class FrameFutureImpl final : public FrameFuture
{
public:
    FrameFutureImpl(xmclrt::Ticket ticket, Description graph) : ticket_(std::move(ticket)), graph_(std::move(graph)) {}

    int64 getStream() const override { return ticket_.stream(); }
    int64 getTag() const override { return ticket_.tag(); }
    bool isReady() const override { return ticket_.isReady(); }
    void wait() const override { wasDropped(); }

    bool waitFor(double milliseconds) const override
    {
        return translateErrors(CV_Func, [&] { return ticket_.waitFor(durationOf(milliseconds, "The time-out")); });
    }

    bool wasDropped() const override
    {
        return translateErrors(CV_Func, [&] { return ticket_.wasDropped(); });
    }

    std::vector<Detection> getDetections() const override
    {
        return toOpenCV(resultIf(does<xmclrt::DetectionOptions>(), "a Detector").detections);
    }

    std::vector<Classification> getClasses() const override
    {
        return toOpenCV(resultIf(does<xmclrt::ClassificationOptions>(), "a Classifier").classes);
    }

    void get(OutputArrayOfArrays arrays) const override
    {
        const xmclrt::FrameResult& result =
            resultIf(does<std::monostate>() || does<xmclrt::SegmentationOptions>(), "a Graph or a Segmenter");
        std::vector<xmclrt::TensorType> types;
        for (const xmclrt::DeviceTensor& tensor : result.tensors)
            types.push_back(tensor.type);
        std::vector<PendingOutput> outputs;
        for (const OutputType& seen : outputTypesOf(*graph_, types))
            outputs.push_back({seen, result.buffers[outputs.size()], result.tensors[outputs.size()].offset});
        translateErrors(CV_Func, [&] { copyOutputs(result.context, outputs, arrays); });
    }

    int64 getDeviceTime() const override
    {
        return translateErrors(CV_Func, [&] { return ticket_.result().run->deviceTime().count(); });
    }

    void onCompletion(const std::function<void(const Ptr<Future>&)>& callback) const override
    {
        if (!callback)
            XMCL_BAD_ARG("The completion callback is empty");
        ticket_.onCompletion([graph = graph_, callback](const xmclrt::Ticket& ticket) {
            callback(makePtr<FrameFutureImpl>(ticket, graph));
        });
    }

    void precede(const ocl::Queue& /*queue*/) const override { wait(); }

    void* ptr() const override
    {
        return translateErrors(CV_Func, [&] { return ticket_.result().run->event(); });
    }

private:
    template <typename Options>
    bool does() const
    {
        return std::holds_alternative<Options>(graph_->options().task);
    }

    const xmclrt::FrameResult& resultIf(bool hasIt, const char* owner) const
    {
        if (!hasIt)
            XMCL_ERROR(InvalidOperation, "Only the frame of %s has such results", owner);
        return translateErrors(CV_Func, [&]() -> const xmclrt::FrameResult& { return ticket_.result(); });
    }

    xmclrt::Ticket ticket_;
    Description graph_;
};

std::vector<std::shared_ptr<xmclrt::Context>> contextsOf(const SchedulerParams& params)
{
    std::vector<std::shared_ptr<xmclrt::Context>> contexts;
    for (const ocl::OpenCLExecutionContext& context : params.contexts)
    {
        if (context.empty())
            XMCL_BAD_ARG("SchedulerParams::contexts has an empty one");
        contexts.push_back(runtimeContext(context.getContext(), context.getDevice()));
    }
    return contexts.empty() ? std::vector{currentTarget().context} : contexts;
}

class SchedulerImpl final : public Scheduler
{
public:
    explicit SchedulerImpl(const SchedulerParams& params)
        : contexts_(contextsOf(params)),
          scheduler_(contexts_, {params.maxBatch, durationOf(params.maxDelay, "SchedulerParams::maxDelay"),
                                 params.capacity, params.dropOldest})
    {
        // Many threads can fill shared memory at once, where their uploads would take turns.
        for (const auto& context : contexts_)
            uploads_.try_emplace(context.get(), true);
    }

    int add(const Ptr<Graph>& graph, int priority) override { return addCore(graph, "Graph::create", priority); }
    int add(const Ptr<Detector>& detector, int priority) override
    {
        return addCore(detector, "Detector::create", priority);
    }
    int add(const Ptr<Classifier>& classifier, int priority) override
    {
        return addCore(classifier, "Classifier::create", priority);
    }
    int add(const Ptr<Segmenter>& segmenter, int priority) override
    {
        return addCore(segmenter, "Segmenter::create", priority);
    }

    Ptr<FrameFuture> submit(int task, int64 stream, const Frame& frame, int64 tag) override
    {
        return translateErrors(CV_Func, [&] {
            // It keeps the frame's memory until the scheduler has read it.
            std::optional<Job> job;
            xmclrt::FrameSource source;
            source.queue = Array(frame.planes(), 0).onDevice() ? currentTarget().queue : nullptr;
            source.bind = [&](const std::shared_ptr<xmclrt::Context>& context, cl_command_queue queue) {
                return bindFrame(job.emplace(Target{context, queue}, uploads_.at(context.get())), frame);
            };
            const xmclrt::Ticket ticket = scheduler_.submit(task, stream, tag, source);
            job->markEnded();
            return makePtr<FrameFutureImpl>(ticket, scheduler_.graph(task));
        });
    }

private:
    template <typename Object>
    int addCore(const Ptr<Object>& object, const char* factory, int priority)
    {
        const auto& core = implementationOf<GraphCore>(object, "task", factory);
        return translateErrors("add", [&] { return scheduler_.add(core.model(), core.options(), priority); });
    }

    std::vector<std::shared_ptr<xmclrt::Context>> contexts_;
    std::map<const xmclrt::Context*, xmclrt::BufferPool> uploads_;
    xmclrt::Scheduler scheduler_;
};

} // namespace

Scheduler::~Scheduler() = default;

Ptr<Scheduler> Scheduler::create(const SchedulerParams& params)
{
    return translateErrors(CV_Func, [&] { return makePtr<SchedulerImpl>(params); });
}

} // namespace cv::xmcl
