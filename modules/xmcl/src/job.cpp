#include "precomp.hpp"

#include "errors.hpp"
#include "job.hpp"

#include <algorithm>

namespace cv::xmcl {

Job::Job(Target target, std::vector<xmclrt::Buffer>& scratch) : target_(std::move(target)), scratch_(scratch) {}

Job::~Job()
{
    // A failure here has no one to go to. The queue reports it to its next user.
    if (end_)
    {
        clWaitForEvents(1, &end_);
        clReleaseEvent(end_);
    }
    else
    {
        clFinish(target_.queue);
    }
}

cl_mem Job::hold(const UMat& array, AccessFlag access)
{
    cl_context owner = nullptr;
    checkOpenCL(clGetMemObjectInfo(static_cast<cl_mem>(array.u->handle), CL_MEM_CONTEXT, sizeof owner, &owner, nullptr),
                "clGetMemObjectInfo");
    if (owner != target_.context->handle())
        CV_Error(Error::StsBadArg, "The UMat belongs to another OpenCL context than the calling thread's. Create it "
                                   "after useDevice(), or bind its cv::ocl::OpenCLExecutionContext in this thread.");
    held_.push_back(array);
    return static_cast<cl_mem>(array.handle(access));
}

bool Job::holds(const UMat& array) const
{
    return std::any_of(held_.begin(), held_.end(), [&](const UMat& held) { return held.u->handle == array.u->handle; });
}

cl_mem Job::share(const Mat& array, size_t bytes)
{
    if (!target_.context->device().sharesHostMemory)
        return upload(array.data, bytes);
    return overHostMemory_.emplace_back(xmclrt::Buffer::over(*target_.context, array.data, bytes)).handle();
}

cl_mem Job::upload(const void* data, size_t bytes)
{
    const cl_mem buffer = takeScratch(bytes);
    xmclrt::writeBuffer(target_.queue, buffer, 0, bytes, data);
    return buffer;
}

cl_mem Job::takeScratch(size_t bytes)
{
    if (scratchTaken_ == scratch_.size())
        scratch_.emplace_back(*target_.context, bytes);
    xmclrt::Buffer& buffer = scratch_[scratchTaken_++];
    if (buffer.bytes() < bytes)
        buffer = xmclrt::Buffer(*target_.context, bytes);
    return buffer.handle();
}

bool Job::usesHostMemory() const
{
    // A UMat from Mat::getUMat() is temporary: it lies over the Mat, which gets its results when the UMat is released.
    const auto isTemporary = [](const UMat& held) { return held.u->tempUMat(); };
    return !overHostMemory_.empty() || std::any_of(held_.begin(), held_.end(), isTemporary);
}

void Job::submit()
{
    checkOpenCL(clEnqueueMarkerWithWaitList(target_.queue, 0, nullptr, &end_), "clEnqueueMarkerWithWaitList");
    checkOpenCL(clFlush(target_.queue), "clFlush");
}

bool Job::finished() const
{
    cl_int status = CL_QUEUED;
    checkOpenCL(clGetEventInfo(end_, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr),
                "clGetEventInfo");
    return status <= CL_COMPLETE;
}

} // namespace cv::xmcl
