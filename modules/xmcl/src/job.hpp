#pragma once

#include "array.hpp"
#include "target.hpp"
#include "xmclrt/buffer.hpp"

#include <vector>

namespace cv::xmcl {

/// The device memory that one piece of work reads and writes. It keeps all of that alive.
class Job
{
public:
    /// Whether the call may wait for kernels that read a host array in place.
    enum class Returns
    {
        WhenDone,
        AtOnce
    };

    /// `scratch` lasts from job to job, so that a run like the one before allocates nothing.
    Job(Target target, xmclrt::BufferPool& scratch, Returns returns = Returns::WhenDone);
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;
    /// Waits for the queue, unless a future has taken over.
    ~Job();

    const Target& target() const { return target_; }
    cl_command_queue queue() const { return target_.queue; }

    /// Returns the UMat's buffer.
    cl_mem hold(const UMat& array, AccessFlag access);
    /// Whether a UMat that shares memory with this one is held already.
    bool holds(const UMat& array) const;

    /// Lets kernels read a host array: in place if that is safe, or else from a copy.
    cl_mem share(const Array& array);
    cl_mem upload(const void* data, size_t bytes);
    xmclrt::Buffer takeScratch(size_t bytes);
    void hold(const xmclrt::Buffer& buffer) { held_->push_back(buffer); }

    /// All that the job holds, now and later.
    xmclrt::Operands operands() const { return held_; }
    /// Takes a future that has those operands. Waits for it only if kernels use the caller's host memory.
    void handOver(const xmclrt::Future& future);
    /// For a caller who has waited for the work itself.
    void markEnded() { isHandedOver_ = true; }

private:
    Target target_;
    xmclrt::BufferPool& scratch_;
    Returns returns_;
    std::shared_ptr<std::vector<xmclrt::Buffer>> held_ = std::make_shared<std::vector<xmclrt::Buffer>>();
    /// Of the UMats among them.
    std::vector<void*> handles_;
    /// Those that kernels read in place. One may be a mapped UMat.
    std::vector<Array> onHost_;
    bool usesHostMemory_ = false;
    bool isHandedOver_ = false;
};

/// The buffer of a UMat that has one. Throws unless it belongs to the context. It keeps the UMat alive, or else
/// OpenCV's pool would hand the memory out again.
xmclrt::Buffer bufferOf(const UMat& array, AccessFlag access, const xmclrt::Context& context);

/// The same for memory that xmcl is given to use as it likes.
xmclrt::Buffer wholeBufferOf(const UMat& memory, const char* name);

} // namespace cv::xmcl
