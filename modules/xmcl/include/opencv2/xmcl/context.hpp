#ifndef OPENCV_XMCL_CONTEXT_HPP
#define OPENCV_XMCL_CONTEXT_HPP

#include "opencv2/core/ocl.hpp"
#include "opencv2/xmcl/device.hpp"

namespace cv {
namespace xmcl {

//! @addtogroup xmcl
//! @{

/** @brief Makes one new OpenCL context over devices of one platform.

Give one of the results to GraphParams::context, or bind it to a thread. To use a context of your own instead, make it
an ocl::OpenCLExecutionContext in the same way. Its `getContext().ptr()`, `getDevice().ptr()` and `getQueue().ptr()`
are the native handles.
@param devices Some of getDevices().
@param memoryBudget As for setMemoryBudget().
@return For each device, the context with that device and a queue of its own.
*/
CV_EXPORTS std::vector<ocl::OpenCLExecutionContext> createContexts(const std::vector<Device>& devices,
                                                                   size_t memoryBudget = 0);

/** @brief Limits the device memory that xmcl allocates in a context from now on. OpenCV's own UMats do not count.
@param bytes Zero means no limit.
@param context An empty one stands for the context that xmcl uses in the calling thread.
*/
CV_EXPORTS void setMemoryBudget(size_t bytes, const ocl::Context& context = ocl::Context());

/** @brief Returns how many bytes count against that budget now.
@param context An empty one stands for the context that xmcl uses in the calling thread.
*/
CV_EXPORTS size_t getMemoryInUse(const ocl::Context& context = ocl::Context());

/** @brief Device memory for the tensors between a graph's layers.

Graphs that share one take turns, from any threads and queues of one context.
*/
class CV_EXPORTS Workspace
{
public:
    virtual ~Workspace();

    //! Creates one that grows to what its largest user needs. Touches no device.
    static Ptr<Workspace> create();

    /** @brief Creates one in the caller's memory. A graph that needs more fails, and tells how much.
    @param memory A whole UMat on the device, which the workspace keeps.
    */
    static Ptr<Workspace> create(const UMat& memory);

    //! Returns how many bytes it has now.
    virtual size_t getSize() const = 0;
};

/** @brief Sets the workspace of all a context's graphs, detectors and classifiers that were given none.
@param workspace If it is empty, each has its own.
@param context An empty one stands for the context that xmcl uses in the calling thread.
*/
CV_EXPORTS void setWorkspace(const Ptr<Workspace>& workspace, const ocl::Context& context = ocl::Context());

/** @brief Returns what setWorkspace() has set.
@param context An empty one stands for the context that xmcl uses in the calling thread.
*/
CV_EXPORTS Ptr<Workspace> getWorkspace(const ocl::Context& context = ocl::Context());

//! @}

} // namespace xmcl
} // namespace cv

#endif
