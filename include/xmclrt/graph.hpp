#pragma once

#include "xmclrt/device.hpp"
#include "xmclrt/image.hpp"
#include "xmclrt/model.hpp"

#include <functional>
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
    /// The tensors to compute, by name; they need not be outputs. Empty means all outputs, in the model's order.
    std::vector<std::string> outputs;
    /// Compiles sizes into the kernels even where the model leaves them open: faster runs, slower changes of size.
    bool pinShapes = false;
    /// Takes the place of the shapes that the model declares, by input name. A size of -1 is left open.
    std::map<std::string, Shape> shapes{};
    /// Without fusion each primitive has a launch of its own: slower, but easier to profile and to debug.
    bool fuses = true;
};

/// Given the types of a run's outputs, returns where to write them: row-major, and overlapping no input.
using OutputProvider = std::function<std::vector<DeviceTensor>(const std::vector<TensorType>&)>;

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
    /// If not empty, this node's value must be read back before the rest can be compiled, and the figures end there.
    std::string firstStageEnd{};
};

/// A model made ready to run on one context. For one thread at a time.
///
/// Inputs come in the order of the model's. One whose first size is declared as 1 can take a batch. Queues must be
/// in-order and belong to the context.
class Graph
{
public:
    Graph(std::shared_ptr<const Model> model, std::shared_ptr<Context> context, GraphOptions options);
    ~Graph();

    /// Checks the inputs, compiles for their shapes if they are new, and enqueues one run. It waits only where a size
    /// or a branch depends on data, to read that one value.
    void enqueue(cl_command_queue queue, const std::vector<Argument>& inputs, const OutputProvider& provideOutputs);

    /// Runs several times on a queue of its own, and returns each launch's median time.
    std::vector<LaunchProfile> profile(const std::vector<Argument>& inputs, const OutputProvider& provideOutputs);

private:
    class Impl;
    std::unique_ptr<Impl> impl_;
};

/// What a graph would need for inputs of these shapes on a typical GPU. Touches no device.
MemoryNeeds estimateMemory(const Model& model, const std::vector<Shape>& inputShapes, Precision precision);

} // namespace xmclrt
