#pragma once

#include "opencv2/core/ocl.hpp"
#include "opencv2/xmcl/device.hpp"
#include "xmclrt/buffer.hpp"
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
    struct Entry
    {
        explicit Entry(const Target& target) : queue(target.context, target.queue) {}

        /// For work on this queue alone.
        xmclrt::BufferPool scratch;
        xmclrt::Queue queue;
    };

    /// It lasts until the next call.
    Entry& find(const Target& target);

private:
    /// The most recently used comes first.
    std::list<Entry> queues_;
};

} // namespace cv::xmcl
