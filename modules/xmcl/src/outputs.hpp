// Brings a run's results into the caller's arrays.
#pragma once

#include "array.hpp"
#include "job.hpp"

namespace cv::xmcl {

/// Creates or reuses the caller's arrays.
std::vector<Array> createOutputs(OutputArrayOfArrays arrays, const std::vector<xmclrt::TensorType>& types);

/// Copies a row-major tensor. It waits only if that goes to the host, and then uses `hostQueue`.
void deliver(Job& job, cl_command_queue hostQueue, const xmclrt::DeviceTensor& from, const Array& to);

/// Lets kernels write straight into the caller's arrays where they can.
class Outputs
{
public:
    /// The job must hold the run's inputs already.
    Outputs(Job& job, OutputArrayOfArrays arrays, const std::vector<xmclrt::TensorType>& types);

    /// Where the run must write.
    const std::vector<xmclrt::DeviceTensor>& tensors() const { return tensors_; }

    /// Call after the run is enqueued.
    void deliverDetours();

private:
    struct Detour
    {
        xmclrt::DeviceTensor from;
        Array to;
    };

    Job& job_;
    std::vector<xmclrt::DeviceTensor> tensors_;
    std::vector<Detour> detours_;
};

} // namespace cv::xmcl
