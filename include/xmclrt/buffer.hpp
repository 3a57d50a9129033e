#pragma once

#include "xmclrt/context.hpp"
#include "xmclrt/tensor.hpp"

#include <functional>
#include <mutex>

namespace xmclrt {

/// Device memory. Copies share it.
class Buffer
{
public:
    Buffer() = default;
    /// A size of zero is allowed.
    Buffer(const Context& context, std::size_t bytes);
    /// Device memory that starts as a copy of `data`.
    static Buffer copyOf(const Context& context, const void* data, std::size_t bytes);
    /// A few zeros for the runtime's own use, which no budget counts.
    static Buffer forBookkeeping(const Context& context, std::size_t bytes);
    /// `fill` is given zeros to write the contents over.
    static Buffer filled(const Context& context, std::size_t bytes, const std::function<void(std::byte*)>& fill);
    /// Lets kernels read `data` where it lies. It must stay unchanged until they finish.
    static Buffer over(const Context& context, const void* data, std::size_t bytes);
    /// The caller's SVM block, from its start. It must outlive the work that uses it.
    static Buffer overSvm(const Context& context, void* block, std::size_t bytes);
    /// Memory that the host maps without a copy, at the context's best level of sharing. It lasts as long as any
    /// OpenCL reference to handle().
    static Buffer shared(const std::shared_ptr<const Context>& context, std::size_t bytes);
    /// Retains the caller's buffer, or no more than its first `bytes`, and keeps `owner` with it.
    static Buffer adopt(cl_mem buffer, std::size_t bytes = SIZE_MAX, std::shared_ptr<const void> owner = {});

    /// The offset is a multiple of the device's base alignment.
    Buffer part(std::size_t offset, std::size_t bytes) const;

    cl_mem handle() const { return memory_.get(); }
    std::size_t bytes() const { return bytes_; }
    bool hasOtherOwners() const { return memory_.use_count() > 1; }

private:
    /// Takes over one reference.
    Buffer(cl_mem memory, std::size_t bytes, std::shared_ptr<const void> owner);

    std::shared_ptr<_cl_mem> memory_;
    std::size_t bytes_ = 0;
};

/// Buffers for work that repeats. One is handed out again once its last user has dropped it. Any thread may use it.
class BufferPool
{
public:
    /// With `isShared`, they come from Buffer::shared.
    explicit BufferPool(bool isShared = false) : isShared_(isShared) {}

    bool isShared() const { return isShared_; }
    /// It may be larger than asked for.
    Buffer take(const std::shared_ptr<const Context>& context, std::size_t bytes);

private:
    bool isShared_;
    std::mutex mutex_;
    /// The smallest comes first.
    std::vector<Buffer> buffers_;
};

/// A tensor in device memory that the caller owns.
struct DeviceTensor
{
    TensorType type;
    cl_mem buffer = nullptr;
    /// In bytes; a multiple of the element size.
    std::size_t offset = 0;
    /// Empty for a row-major tensor.
    Strides strides;
};

/// The same in host memory.
struct HostArray
{
    TensorType type;
    void* data = nullptr;
    Strides strides;
};

/// These throw unless both sides have one type and shape. Those that touch the host wait for the copy.
void copyTensor(cl_command_queue queue, const HostArray& from, const DeviceTensor& to);
void copyTensor(cl_command_queue queue, const DeviceTensor& from, const HostArray& to);
void copyTensor(cl_command_queue queue, const DeviceTensor& from, const DeviceTensor& to);

/// These return when the transfer, and all that was enqueued before it, has finished.
void readBuffer(cl_command_queue queue, cl_mem buffer, std::size_t offset, std::size_t bytes, void* destination);
void writeBuffer(cl_command_queue queue, cl_mem buffer, std::size_t offset, std::size_t bytes, const void* source);
void finish(cl_command_queue queue);

} // namespace xmclrt
