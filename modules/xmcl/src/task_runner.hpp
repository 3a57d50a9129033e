#pragma once

#include "inputs.hpp"
#include "model.hpp"
#include "params.hpp"

namespace cv::xmcl {

/// Gives frames to one of the runtime's tasks, on the calling thread's context.
template <typename RuntimeTask, typename Options>
class TaskRunner
{
public:
    TaskRunner(const Ptr<Model>& model, const ImageParams& image, Options options, Precision precision)
        : model_(runnableModel(model)), image_(toRuntime(image)), options_(std::move(options)),
          precision_(toRuntime(precision))
    {
    }

    template <typename Result>
    Result run(Result (RuntimeTask::*process)(cl_command_queue, const xmclrt::Frame&), InputArray frame)
    {
        const Target target = currentTarget();
        Loaded& loaded = loaded_.get(target, [&] {
            return Loaded{{model_, target.context, image_, options_, precision_}};
        });
        const Array array(frame);
        Job job(target, loaded.scratch);
        return (loaded.task.*process)(target.queue, bindFrame(job, array));
    }

private:
    struct Loaded
    {
        RuntimeTask task;
        xmclrt::BufferPool scratch{};
    };

    std::shared_ptr<const xmclrt::Model> model_;
    xmclrt::ImageOptions image_;
    Options options_;
    xmclrt::Precision precision_;
    PerContext<Loaded> loaded_;
};

} // namespace cv::xmcl
