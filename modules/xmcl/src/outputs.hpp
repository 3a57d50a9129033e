// Brings a run's results into the caller's arrays.
#pragma once

#include "array.hpp"
#include "job.hpp"
#include "xmclrt/graph.hpp"

namespace cv::xmcl {

/// A tensor as the caller's array shows it.
struct OutputType
{
    xmclrt::TensorType type;
    /// Its last axis is the array's channels.
    bool hasChannels = false;
};

/// What the caller sees of a graph's outputs. Any after those that its options name stay as they are.
std::vector<OutputType> outputTypesOf(const xmclrt::Graph& graph, const std::vector<xmclrt::TensorType>& types);

/// Creates or reuses the caller's arrays.
std::vector<Array> createOutputs(OutputArrayOfArrays arrays, const std::vector<OutputType>& types);

/// Copies a row-major tensor. It waits only if that goes to the host, and then uses `hostQueue`.
void deliver(Job& job, cl_command_queue hostQueue, const xmclrt::DeviceTensor& from, const Array& to);

/// Lets kernels write straight into the caller's arrays where they can.
class Outputs
{
public:
    /// The job must hold the run's inputs before any output is added.
    /// Only the job's queue uses `scratch`, so its next run may take the same buffers before this one has ended.
    Outputs(Job& job, xmclrt::BufferPool& scratch) : job_(job), scratch_(scratch) {}

    /// These return where the run must write: for the caller's arrays, and for a tensor that the caller does not get.
    std::vector<xmclrt::DeviceTensor> add(OutputArrayOfArrays arrays, const std::vector<OutputType>& types);
    xmclrt::DeviceTensor addScratch(const xmclrt::TensorType& type);

    /// Call after the run is enqueued.
    void deliverDetours();

private:
    struct Detour
    {
        xmclrt::DeviceTensor from;
        Array to;
    };

    Job& job_;
    xmclrt::BufferPool& scratch_;
    std::vector<xmclrt::Buffer> taken_;
    std::vector<Detour> detours_;
};

} // namespace cv::xmcl
