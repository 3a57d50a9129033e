#pragma once

#include "target.hpp"

#include <vector>

namespace cv::xmcl {

/// The device memory that one run reads and writes. It keeps all of that alive, and waits for the run when destroyed.
class Job
{
public:
    /// `scratch` lasts from job to job, so that a run like the one before allocates nothing.
    Job(Target target, std::vector<xmclrt::Buffer>& scratch);
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;
    ~Job();

    cl_command_queue queue() const { return target_.queue; }

    /// Returns the UMat's buffer. Retaining that would not do: OpenCV's pool hands it out again once the UMat is gone.
    cl_mem hold(const UMat& array, AccessFlag access);
    /// Whether a UMat that shares memory with this one is held already.
    bool holds(const UMat& array) const;

    /// Lets kernels read `bytes` from the start of a host array: in place if the device can, or else from a copy.
    cl_mem share(const Mat& array, size_t bytes);
    cl_mem upload(const void* data, size_t bytes);
    cl_mem takeScratch(size_t bytes);

    /// Whether kernels use the caller's host memory, so that the call must not return before they end.
    bool usesHostMemory() const;
    /// Notes that all the job's work has been enqueued, and starts it.
    void submit();
    /// Only after submit().
    bool finished() const;

private:
    Target target_;
    std::vector<xmclrt::Buffer>& scratch_;
    size_t scratchTaken_ = 0;
    std::vector<UMat> held_;
    std::vector<xmclrt::Buffer> overHostMemory_;
    cl_event end_ = nullptr;
};

} // namespace cv::xmcl
