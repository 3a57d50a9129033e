#pragma once

#include "xmclrt/buffer.hpp"

namespace xmclrt {

/// How Buffer::shared gets its memory, from the worst to the best.
enum class Sharing
{
    Pinned,
    CoarseGrainBuffer,
    FineGrainBuffer,
    FineGrainSystem
};

Sharing bestSharing(const Context& context);

/// Lets the host touch part of a buffer while it lives. The device must not use the buffer meanwhile.
class Mapping
{
public:
    /// Waits for what was enqueued before.
    Mapping(std::shared_ptr<const Context> context, cl_command_queue queue, Buffer buffer, std::size_t offset,
            std::size_t bytes, SvmAccess access);
    Mapping(const Mapping&) = delete;
    Mapping& operator=(const Mapping&) = delete;
    /// Gives the memory back through the same queue, without waiting.
    ~Mapping();

    void* data() const { return data_; }

private:
    std::shared_ptr<const Context> context_;
    std::shared_ptr<_cl_command_queue> queue_;
    Buffer buffer_;
    bool isSvm_;
    void* data_ = nullptr;
};

/// Memory that the host and the device take turns with. The host has the first. For one thread at a time.
class MemoryView
{
public:
    /// Device memory that is tied to the application's, which must outlive the view. A turn is a copy.
    MemoryView(std::shared_ptr<const Context> context, void* host, std::size_t bytes);
    /// Shared memory. A turn copies nothing, but for what a driver must move to a separate device.
    MemoryView(std::shared_ptr<const Context> context, std::size_t bytes);

    std::size_t bytes() const { return buffer_.bytes(); }
    /// Null for shared memory while the device has it.
    void* hostPointer() const { return mapping_ ? mapping_->data() : tied_; }
    const Buffer& deviceMemory() const { return buffer_; }
    /// The one address that both sides use. Null unless the memory is SVM.
    void* sharedPointer() const { return svm_; }

    /// Both wait, so that any queue or thread may go on. toHost() also waits for the queue's earlier work.
    void toDevice(cl_command_queue queue);
    void toHost(cl_command_queue queue);

private:
    std::shared_ptr<const Context> context_;
    Buffer buffer_;
    void* tied_ = nullptr;
    void* svm_ = nullptr;
    std::optional<Mapping> mapping_;
};

} // namespace xmclrt
