#pragma once

#include "array.hpp"
#include "job.hpp"
#include "xmclrt/graph.hpp"

namespace cv::xmcl {

/// Brings one run's results into the caller's arrays. Kernels write straight into those where they can.
class Outputs
{
public:
    /// Creates or reuses the arrays. The job must hold the run's inputs already.
    Outputs(Job& job, OutputArrayOfArrays arrays, const std::vector<xmclrt::TensorType>& types);

    /// Where the run must write.
    const std::vector<xmclrt::DeviceTensor>& tensors() const { return tensors_; }

    /// Call after the run is enqueued. It waits only for results that go to the host.
    void deliver();

private:
    struct Detour
    {
        xmclrt::DeviceTensor from;
        Array to;
    };

    void bind(const Array& array, const xmclrt::TensorType& type);

    Job& job_;
    std::vector<xmclrt::DeviceTensor> tensors_;
    std::vector<Detour> detours_;
};

} // namespace cv::xmcl
