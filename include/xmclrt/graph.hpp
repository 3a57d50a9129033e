#pragma once

#include "xmclrt/device.hpp"
#include "xmclrt/image.hpp"
#include "xmclrt/model.hpp"

#include <map>
#include <variant>

namespace xmclrt {

/// FP16 lets a GPU keep activations and weights in half precision. Sums are FP32 either way.
enum class Precision
{
    FP32,
    FP16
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

using Argument = std::variant<DeviceTensor, Frame>;

struct GraphOptions
{
    Precision precision = Precision::FP32;
    /// The inputs, by name, that take a Frame.
    std::map<std::string, ImageOptions> images;
    /// The outputs to compute, by name. Empty means all, in the model's order.
    std::vector<std::string> outputs;
    /// Compiles sizes into the kernels even where the model leaves them open: faster runs, slower changes of size.
    bool pinShapes = false;
};

struct LaunchProfile
{
    /// The names of the model's nodes that the launch computes.
    std::string nodes;
    std::string kernel;
    /// Device time, counted from the start of the run's first launch.
    double startSeconds = 0;
    double seconds = 0;
    double operations = 0;
    double bytes = 0;
};

struct MemoryNeeds
{
    std::size_t weightBytes = 0;
    std::size_t workspaceBytes = 0;
    std::size_t launches = 0;
};

/// A model made ready to run on one context. For one thread at a time.
///
/// Inputs come in the order of the model's. Queues must be in-order and belong to the context.
class Graph
{
public:
    Graph(std::shared_ptr<const Model> model, std::shared_ptr<Context> context, GraphOptions options);
    ~Graph();

    /// Checks the inputs, compiles for their shapes if they are new, and returns the types of the outputs.
    std::vector<TensorType> prepare(cl_command_queue queue, const std::vector<Argument>& inputs);

    /// Enqueues one run and returns. The outputs are row-major, of the types that prepare() gives, and overlap no
    /// input.
    void enqueue(cl_command_queue queue, const std::vector<Argument>& inputs, const std::vector<DeviceTensor>& outputs);

    /// Runs several times on a queue of its own, and returns each launch's median time.
    std::vector<LaunchProfile> profile(const std::vector<Argument>& inputs, const std::vector<DeviceTensor>& outputs);

private:
    class Impl;
    std::unique_ptr<Impl> impl_;
};

/// What a graph would need for inputs of these shapes on a typical GPU. Touches no device.
MemoryNeeds estimateMemory(const Model& model, const std::vector<Shape>& inputShapes, Precision precision);

} // namespace xmclrt
