#pragma once

#include "opencv2/core/ocl.hpp"
#include "opencv2/xmcl/device.hpp"
#include "xmclrt/queue.hpp"

#include <list>

namespace cv::xmcl {

Device toOpenCV(const xmclrt::Device& device);
xmclrt::Device toRuntime(const Device& device);

/// Where work goes.
struct Target
{
    std::shared_ptr<xmclrt::Context> context;
    cl_command_queue queue = nullptr;
};

/// The calling thread's OpenCV context and queue, or xmcl's own where OpenCV has none.
Target currentTarget();

/// Whether the calling thread's UMats lie on a device.
bool openCVHasDevice();

/// Makes `device` the calling thread's target, and OpenCV's too if it can use OpenCL.
void bindTarget(const xmclrt::Device& device);

/// The runtime's side of one device in an OpenCV context. It lives at least as long as that context.
std::shared_ptr<xmclrt::Context> runtimeContext(ocl::Context context, const ocl::Device& device);

/// That of its first device or, for an empty context, the calling thread's.
std::shared_ptr<xmclrt::Context> contextOrCurrent(const ocl::Context& context);

/// The runtime's side of the queues that one object has used lately. Each keeps its work's operands alive.
class RecentQueues
{
public:
    xmclrt::Queue find(const Target& target);

private:
    /// The most recently used comes first.
    std::list<xmclrt::Queue> queues_;
};

/// An object that belongs to one context, and is made again when its user moves to another.
template <typename Object>
class PerContext
{
public:
    /// `make` takes nothing and returns the object, which need not be movable.
    template <typename Factory>
    Object& get(const Target& target, Factory&& make)
    {
        if (!object_ || context_ != target.context)
        {
            object_.reset();
            context_ = target.context;
            object_.reset(new Object(make()));
        }
        return *object_;
    }

private:
    std::shared_ptr<xmclrt::Context> context_;
    std::unique_ptr<Object> object_;
};

} // namespace cv::xmcl
