#include "xmclrt/memory_view.hpp"

#include "device/callback_thread.hpp"
#include "device/commands.hpp"
#include "device/svm_driver.hpp"
#include "device/tensor_layout.hpp"
#include "ir/fail.hpp"

namespace xmclrt {
namespace {

void* hostPointerOf(const Buffer& buffer)
{
    return property<void*>(clGetMemObjectInfo, buffer.handle(), CL_MEM_HOST_PTR);
}

} // namespace

Sharing bestSharing(const Context& context)
{
    const SvmCapabilities& svm = context.svmCapabilities();
    if (svm.fineGrainSystem)
        return Sharing::FineGrainSystem;
    if (svm.fineGrainBuffer)
        return Sharing::FineGrainBuffer;
    return svm.coarseGrainBuffer ? Sharing::CoarseGrainBuffer : Sharing::Pinned;
}

Mapping::Mapping(std::shared_ptr<const Context> context, cl_command_queue queue, Buffer buffer, std::size_t offset,
                 std::size_t bytes, SvmAccess access)
    : context_(std::move(context)), queue_(retain(queue)), buffer_(std::move(buffer)),
      isSvm_(bestSharing(*context_) == Sharing::CoarseGrainBuffer && liesInSvm(buffer_.handle()))
{
    checkOwner(buffer_.handle(), *context_, "the mapped memory");
    checkFits(buffer_.handle(), offset, bytes, "the mapped memory");
    if (isSvm_)
    {
        data_ = static_cast<std::byte*>(hostPointerOf(buffer_)) + offset;
        context_->svmFunctions().map(queue, data_, bytes, access);
        return;
    }
    cl_int status = CL_SUCCESS;
    data_ = clEnqueueMapBuffer(queue, buffer_.handle(), CL_TRUE, mapFlags(access), offset, bytes, 0, nullptr, nullptr,
                               &status);
    checkExecution(status, "clEnqueueMapBuffer");
}

Mapping::~Mapping()
{
    try
    {
        if (isSvm_)
        {
            context_->svmFunctions().unmap(queue_.get(), data_);
            // The driver does not know that this command needs the buffer, whose deletion frees the block.
            callWhenEnded(enqueueMarker(queue_.get()).get(), [buffer = buffer_] {});
            return;
        }
        check(clEnqueueUnmapMemObject(queue_.get(), buffer_.handle(), data_, 0, nullptr, nullptr),
              "clEnqueueUnmapMemObject");
        check(clFlush(queue_.get()), "clFlush");
    }
    catch (const Error& error)
    {
        reportError(error);
    }
}

MemoryView::MemoryView(std::shared_ptr<const Context> context, void* host, std::size_t bytes)
    : context_(std::move(context)), buffer_(*context_, bytes), tied_(host)
{
    if (host == nullptr)
        fail(ErrorCode::InvalidArgument, "a view cannot be tied to a null pointer");
}

MemoryView::MemoryView(std::shared_ptr<const Context> context, std::size_t bytes)
    : context_(std::move(context)), buffer_(Buffer::shared(context_, bytes)), svm_(hostPointerOf(buffer_))
{
    mapping_.emplace(context_, context_->queue(), buffer_, 0, bytes, SvmAccess::Overwrite);
}

void MemoryView::toDevice(cl_command_queue queue)
{
    if (tied_ != nullptr)
        return writeBuffer(queue, buffer_.handle(), 0, bytes(), tied_);
    mapping_.reset();
    finish(context_->queue());
}

void MemoryView::toHost(cl_command_queue queue)
{
    if (tied_ != nullptr)
        return readBuffer(queue, buffer_.handle(), 0, bytes(), tied_);
    finish(queue);
    if (!mapping_)
        mapping_.emplace(context_, context_->queue(), buffer_, 0, bytes(), SvmAccess::ReadWrite);
}

} // namespace xmclrt
