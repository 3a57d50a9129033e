#include "xmclrt/buffer.hpp"

#include "device/callback_thread.hpp"
#include "device/handles.hpp"
#include "device/svm_driver.hpp"
#include "ir/addressing.hpp"
#include "ir/fail.hpp"
#include "xmclrt/memory_view.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

namespace xmclrt {
namespace {

void checkSize(const Context& context, std::size_t bytes)
{
    // Some drivers accept any size, and fail only at the first use.
    if (bytes > context.device().maxAllocationBytes)
        fail(ErrorCode::OutOfMemory, "{} bytes are needed at once, but {} allocates at most {}", bytes,
             context.device().name, context.device().maxAllocationBytes);
}

std::shared_ptr<void> reserve(const Context& context, std::size_t bytes)
{
    checkSize(context, bytes);
    return context.reserveMemory(bytes);
}

cl_mem create(const Context& context, std::size_t bytes, cl_mem_flags flags, const void* data)
{
    checkSize(context, bytes);
    // OpenCL has no empty buffers.
    cl_int status = CL_SUCCESS;
    cl_mem memory = bytes == 0 ? clCreateBuffer(context.handle(), CL_MEM_READ_WRITE, 1, nullptr, &status)
                               : clCreateBuffer(context.handle(), flags, bytes, const_cast<void*>(data), &status);
    if (status != CL_SUCCESS)
        check(status, fmt::format("clCreateBuffer of {} bytes", bytes).c_str());
    return memory;
}

constexpr std::size_t largePageBytes = 2 << 20;

/// A CPU walks through weights and images a tenth faster if they lie in large pages, which its driver does not ask for.
bool suitsLargePages(const Context& context, std::size_t bytes)
{
    return context.device().type == DeviceType::Cpu && bytes >= largePageBytes;
}

/// `fill` is given zeros.
cl_mem createInLargePages(const Context& context, std::size_t bytes, const std::function<void(std::byte*)>& fill)
{
    std::size_t mapped = bytes + largePageBytes;
    void* start = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        fail(ErrorCode::OutOfMemory, "{} bytes of host memory are not to be had", bytes);
    const std::shared_ptr<void> pages(start, [mapped](void* first) { munmap(first, mapped); });
    std::align(largePageBytes, bytes, start, mapped);
    madvise(start, bytes, MADV_HUGEPAGE);
    fill(static_cast<std::byte*>(start));
    cl_mem memory = create(context, bytes, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, start);
    callWhenDeleted(memory, [pages] {});
    return memory;
}

std::shared_ptr<void> allocateShared(const Context& context, std::size_t bytes, Sharing sharing)
{
    if (sharing == Sharing::FineGrainSystem)
    {
        // Drivers share the application's memory in whole pages.
        constexpr int64_t pageBytes = 4096;
        void* block = std::aligned_alloc(pageBytes, ir::roundUp(static_cast<int64_t>(bytes), pageBytes));
        if (block == nullptr)
            fail(ErrorCode::OutOfMemory, "{} bytes of host memory are not to be had", bytes);
        return {block, std::free};
    }
    const SvmKind kind = sharing == Sharing::FineGrainBuffer ? SvmKind::FineGrain : SvmKind::CoarseGrain;
    return allocateSvmBlock(context, bytes, kind);
}

} // namespace

Buffer::Buffer(cl_mem memory, std::size_t bytes, std::shared_ptr<const void> owner)
    : memory_(memory, [owner = std::move(owner)](cl_mem released) { clReleaseMemObject(released); }), bytes_(bytes)
{
}

Buffer::Buffer(const Context& context, std::size_t bytes)
{
    const std::shared_ptr<void> reservation = reserve(context, bytes);
    *this = {suitsLargePages(context, bytes) ? createInLargePages(context, bytes, [](std::byte*) {})
                                             : create(context, bytes, CL_MEM_READ_WRITE, nullptr),
             bytes, reservation};
}

Buffer Buffer::filled(const Context& context, std::size_t bytes, const std::function<void(std::byte*)>& fill)
{
    if (suitsLargePages(context, bytes))
    {
        const std::shared_ptr<void> reservation = reserve(context, bytes);
        return {createInLargePages(context, bytes, fill), bytes, reservation};
    }
    std::vector<std::byte> contents(bytes);
    fill(contents.data());
    return copyOf(context, contents.data(), bytes);
}

Buffer Buffer::copyOf(const Context& context, const void* data, std::size_t bytes)
{
    const std::shared_ptr<void> reservation = reserve(context, bytes);
    return {create(context, bytes, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, data), bytes, reservation};
}

Buffer Buffer::forBookkeeping(const Context& context, std::size_t bytes)
{
    const std::vector<std::byte> zeros(bytes);
    return {create(context, bytes, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, zeros.data()), bytes, nullptr};
}

Buffer Buffer::over(const Context& context, const void* data, std::size_t bytes)
{
    return {create(context, bytes, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, data), bytes, nullptr};
}

Buffer Buffer::overSvm(const Context& context, void* block, std::size_t bytes)
{
    return {create(context, bytes, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, block), bytes, nullptr};
}

Buffer Buffer::shared(const std::shared_ptr<const Context>& context, std::size_t bytes)
{
    if (bytes == 0)
        fail(ErrorCode::InvalidArgument, "shared memory cannot be empty");
    const std::shared_ptr<void> reservation = reserve(*context, bytes);
    const Sharing sharing = bestSharing(*context);
    const std::shared_ptr<void> block = sharing == Sharing::Pinned ? nullptr : allocateShared(*context, bytes, sharing);
    const cl_mem_flags placement = block ? CL_MEM_USE_HOST_PTR : CL_MEM_ALLOC_HOST_PTR;
    Buffer buffer(create(*context, bytes, CL_MEM_READ_WRITE | placement, block.get()), bytes, nullptr);
    // The driver deletes the buffer after its last reference and its last command, and only then do these go.
    callWhenDeleted(buffer.handle(), [reservation, block] {});
    return buffer;
}

Buffer Buffer::adopt(cl_mem buffer, std::size_t bytes, std::shared_ptr<const void> owner)
{
    bytes = std::min(bytes, property<std::size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE));
    check(clRetainMemObject(buffer), "clRetainMemObject");
    return {buffer, bytes, std::move(owner)};
}

Buffer Buffer::part(std::size_t offset, std::size_t bytes) const
{
    const cl_buffer_region region{offset, std::max<std::size_t>(bytes, 1)};
    cl_int status = CL_SUCCESS;
    cl_mem memory = clCreateSubBuffer(handle(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
    check(status, "clCreateSubBuffer");
    return {memory, bytes, memory_};
}

Buffer BufferPool::take(const std::shared_ptr<const Context>& context, std::size_t bytes)
{
    const std::lock_guard lock(mutex_);
    const auto isFree = [](const Buffer& buffer) { return !buffer.hasOtherOwners(); };
    const auto firstThatFits = std::partition_point(buffers_.begin(), buffers_.end(),
                                                    [&](const Buffer& buffer) { return buffer.bytes() < bytes; });
    if (const auto found = std::find_if(firstThatFits, buffers_.end(), isFree); found != buffers_.end())
        return *found;

    // The new one takes the place of one that is too small, so that growing sizes do not fill the pool.
    auto place = firstThatFits;
    if (const auto outgrown = std::find_if(buffers_.begin(), firstThatFits, isFree); outgrown != firstThatFits)
    {
        const auto position = firstThatFits - buffers_.begin() - 1;
        buffers_.erase(outgrown);
        place = buffers_.begin() + position;
    }
    return *buffers_.insert(place, isShared_ ? Buffer::shared(context, bytes) : Buffer(*context, bytes));
}

} // namespace xmclrt
