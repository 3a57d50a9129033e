#include "precomp.hpp"

#include "errors.hpp"
#include "job.hpp"
#include "xmclrt/memory_view.hpp"

#include <algorithm>
#include <cstring>

namespace cv::xmcl {
namespace {

cl_context ownerOf(const UMat& array)
{
    if (isOpenCVSvm(array))
        return static_cast<cl_context>(std::static_pointer_cast<ocl::Context>(array.u->allocatorContext)->ptr());
    cl_context owner = nullptr;
    clGetMemObjectInfo(static_cast<cl_mem>(array.u->handle), CL_MEM_CONTEXT, sizeof(cl_context), &owner, nullptr);
    return owner;
}

} // namespace

xmclrt::Buffer bufferOf(const UMat& array, AccessFlag access, const xmclrt::Context& context)
{
    if (ownerOf(array) != context.handle())
        XMCL_BAD_ARG("The UMat belongs to another OpenCL context than the calling thread's. Create it "
                     "after useDevice(), or bind its cv::ocl::OpenCLExecutionContext in this thread.");
    void* handle = array.handle(access);
    const xmclrt::Buffer overSvm =
        isOpenCVSvm(array) ? xmclrt::Buffer::overSvm(context, handle, array.u->size) : xmclrt::Buffer();
    return xmclrt::Buffer::adopt(isOpenCVSvm(array) ? overSvm.handle() : static_cast<cl_mem>(handle), array.u->size,
                                 std::make_shared<UMat>(array));
}

xmclrt::Buffer wholeBufferOf(const UMat& memory, const char* name)
{
    if (!Array(memory).onDevice() || memory.u->tempUMat() || memory.total() * memory.elemSize() != memory.u->size)
        XMCL_BAD_ARG("%s must be a whole UMat on the device, and not a region. Call useDevice() before creating it.",
                     name);
    return bufferOf(memory, ACCESS_RW, *currentTarget().context);
}

Job::Job(Target target, xmclrt::BufferPool& scratch, Returns returns)
    : target_(std::move(target)), scratch_(scratch), returns_(returns)
{
}

Job::~Job()
{
    // A failure here has no one to go to. The queue reports it to its next user.
    if (!isHandedOver_)
        clFinish(target_.queue);
}

cl_mem Job::hold(const UMat& array, AccessFlag access)
{
    const cl_mem buffer = held_->emplace_back(bufferOf(array, access, *target_.context)).handle();
    handles_.push_back(array.u->handle);
    // A UMat from Mat::getUMat() is temporary: it lies over the Mat, which gets its results when the UMat is released.
    usesHostMemory_ |= array.u->tempUMat();
    return buffer;
}

bool Job::holds(const UMat& array) const
{
    return std::find(handles_.begin(), handles_.end(), array.u->handle) != handles_.end();
}

cl_mem Job::share(const Array& array)
{
    const size_t bytes = spanInBytes(array);
    if (!target_.context->device().sharesHostMemory || returns_ == Returns::AtOnce)
        return upload(array.mat().data, bytes);
    usesHostMemory_ = true;
    onHost_.push_back(array);
    return held_->emplace_back(xmclrt::Buffer::over(*target_.context, array.mat().data, bytes)).handle();
}

cl_mem Job::upload(const void* data, size_t bytes)
{
    const xmclrt::Buffer buffer = takeScratch(bytes);
    // The device has finished with this buffer, so a write need not wait in line behind any work.
    if (!scratch_.isShared())
        xmclrt::writeBuffer(target_.context->queue(), buffer.handle(), 0, bytes, data);
    else
        std::memcpy(
            xmclrt::Mapping(target_.context, target_.queue, buffer, 0, bytes, xmclrt::SvmAccess::Overwrite).data(),
            data, bytes);
    return buffer.handle();
}

xmclrt::Buffer Job::takeScratch(size_t bytes)
{
    return held_->emplace_back(scratch_.take(target_.context, bytes));
}

void Job::handOver(const xmclrt::Future& future)
{
    isHandedOver_ = true;
    if (usesHostMemory_)
        future.wait();
}

} // namespace cv::xmcl
