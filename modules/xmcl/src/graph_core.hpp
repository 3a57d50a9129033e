#pragma once

#include "context.hpp"
#include "errors.hpp"
#include "opencv2/xmcl/frame.hpp"
#include "opencv2/xmcl/model.hpp"
#include "outputs.hpp"
#include "xmclrt/tasks.hpp"

#include <mutex>

namespace cv::xmcl {

/// What Graph and the task classes are made of: a runtime graph, loaded in whichever context it is called in.
class GraphCore
{
public:
    GraphCore(std::shared_ptr<const xmclrt::Model> model, xmclrt::GraphOptions options,
              ocl::OpenCLExecutionContext context = {}, UMat weightMemory = {});
    explicit GraphCore(const std::shared_ptr<xmclrt::Graph>& loaded);
    /// For a task on frames.
    GraphCore(const Ptr<Model>& model, const ImageParams& image, const xmclrt::Task& task, Precision precision);
    virtual ~GraphCore() = default;

    const std::shared_ptr<const xmclrt::Model>& model() const { return model_; }
    const xmclrt::GraphOptions& options() const { return options_; }

protected:
    /// One caller's use of the loaded graph.
    struct Turn
    {
        Target target;
        const std::shared_ptr<xmclrt::Graph>& graph;
        xmclrt::BufferPool& scratch;
        RecentQueues& queues;
        /// Null unless the graph has a task.
        const xmclrt::MaskPainter* painter;
    };

    using Tensors = std::vector<xmclrt::DeviceTensor>;
    using Binder = std::function<std::vector<xmclrt::Argument>(Job&, const xmclrt::Graph&)>;
    /// Returns where the graph's outputs go. Only their memory counts, not their types.
    using Placer = std::function<Tensors(const Turn&, Outputs&, const std::vector<xmclrt::TensorType>&)>;
    /// May read the outputs, or enqueue more work on them.
    using Finisher = std::function<void(const Turn&, Outputs&, const Tensors&)>;

    /// The arguments must outlive the result.
    static Binder binderOf(const Frame& frame);
    static Binder binderOf(const Frame& frame, const Crops& crops);
    /// For outputs that only a Finisher sees.
    static Tensors inScratch(const Turn& turn, Outputs& outputs, const std::vector<xmclrt::TensorType>& types);

    /// One run on the calling thread's queue. It waits only for what goes to, or is read in place on, the host.
    void enqueue(const char* publicName, const Binder& bind, const Placer& place, const Finisher& finish = {});

    template <typename Action>
    std::invoke_result_t<Action, const Turn&> takeTurn(const char* publicName, Action action)
    {
        return translateErrors(publicName, [&] {
            const ContextScope scope(context_);
            const std::lock_guard lock(mutex_);
            return action(load(target()));
        });
    }

private:
    struct Loaded
    {
        std::shared_ptr<xmclrt::Graph> graph;
        std::optional<xmclrt::MaskPainter> painter;
        xmclrt::BufferPool scratch;
        /// Last, since it waits for the runs.
        RecentQueues queues;
    };

    /// The calling thread's, unless the graph was taken and is loaded elsewhere.
    Target target() const;
    Turn load(const Target& target);
    std::shared_ptr<xmclrt::Graph> graphFor(const Target& target) const;

    std::shared_ptr<const xmclrt::Model> model_;
    xmclrt::GraphOptions options_;
    ocl::OpenCLExecutionContext context_;
    UMat weightMemory_;
    std::shared_ptr<xmclrt::Graph> taken_;
    std::mutex mutex_;
    std::unique_ptr<Loaded> loaded_;
};

} // namespace cv::xmcl
