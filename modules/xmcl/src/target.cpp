#include "precomp.hpp"

#include "target.hpp"

#include <algorithm>
#include <map>
#include <mutex>

namespace cv::xmcl {
namespace {

/// Stored inside an OpenCV context, so that programs and SVM functions last as long as it does.
struct AdoptedContexts : ocl::Context::UserContext
{
    std::map<cl_device_id, std::shared_ptr<xmclrt::Context>> byDevice;
};

/// What useDevice() chose for this thread, where OpenCV cannot hold the choice.
thread_local std::shared_ptr<xmclrt::Context> chosenContext;

std::shared_ptr<xmclrt::Context> ownContext()
{
    if (chosenContext)
        return chosenContext;
    static const std::shared_ptr<xmclrt::Context> best = xmclrt::Context::open(xmclrt::selectDevice(""));
    return best;
}

} // namespace

std::shared_ptr<xmclrt::Context> runtimeContext(ocl::Context context, const ocl::Device& device)
{
    static std::mutex mutex;
    const std::lock_guard lock(mutex);

    auto adopted = context.getUserContext<AdoptedContexts>();
    if (!adopted)
    {
        adopted = std::make_shared<AdoptedContexts>();
        context.setUserContext(adopted);
    }
    const auto deviceHandle = static_cast<cl_device_id>(device.ptr());
    std::shared_ptr<xmclrt::Context>& result = adopted->byDevice[deviceHandle];
    if (!result)
        result = xmclrt::Context::adopt(static_cast<cl_context>(context.ptr()), deviceHandle);
    return result;
}

std::shared_ptr<xmclrt::Context> contextOrCurrent(const ocl::Context& context)
{
    return context.empty() ? currentTarget().context : runtimeContext(context, context.device(0));
}

RecentQueues::Entry& RecentQueues::find(const Target& target)
{
    constexpr size_t mostQueues = 32;
    const auto known = std::find_if(queues_.begin(), queues_.end(),
                                    [&](const Entry& entry) { return entry.queue.handle() == target.queue; });
    if (known != queues_.end())
        queues_.splice(queues_.begin(), queues_, known);
    else
        queues_.emplace_front(target);
    if (queues_.size() > mostQueues)
        queues_.pop_back();
    return queues_.front();
}

bool openCVHasDevice()
{
    // useOpenCL() opens OpenCV's default device, as any call on a UMat does. A thread that has a context but has
    // switched OpenCV's kernels off stays on it, since its UMats do.
    return ocl::useOpenCL() || (ocl::haveOpenCL() && !ocl::OpenCLExecutionContext::getCurrentRef().empty());
}

Target currentTarget()
{
    if (openCVHasDevice())
    {
        const ocl::OpenCLExecutionContext& current = ocl::OpenCLExecutionContext::getCurrentRef();
        return {runtimeContext(current.getContext(), current.getDevice()),
                static_cast<cl_command_queue>(current.getQueue().ptr())};
    }
    const std::shared_ptr<xmclrt::Context> context = ownContext();
    return {context, context->queue()};
}

void bindTarget(const xmclrt::Device& device)
{
    if (!ocl::haveOpenCL())
    {
        if (!chosenContext || chosenContext->device().handle != device.handle)
            chosenContext = xmclrt::Context::open(device);
        return;
    }
    const ocl::OpenCLExecutionContext& current = ocl::OpenCLExecutionContext::getCurrentRef();
    if (current.empty() || current.getDevice().ptr() != device.handle)
    {
        if (!current.empty())
            current.getQueue().finish();
        const ocl::Context context = ocl::Context::fromDevice(ocl::Device::fromHandle(device.handle));
        ocl::OpenCLExecutionContext::create(context, context.device(0)).bind();
    }
    ocl::setUseOpenCL(true);
}

} // namespace cv::xmcl
