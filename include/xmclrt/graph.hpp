#pragma once

#include "xmclrt/model.hpp"
#include "xmclrt/preset.hpp"
#include "xmclrt/queue.hpp"
#include "xmclrt/workspace.hpp"

#include <functional>
#include <map>
#include <variant>

namespace xmclrt {

/// FP16 lets a GPU keep activations and weights in half precision. Long sums are FP32 either way.
enum class Precision
{
    FP32,
    FP16
};

/// A batch of frames that a scheduler has sampled already.
struct StagedFrames
{
    /// Slots x height x width x channels.
    DeviceTensor slots;
    /// For each item: its slot as int32, and what that shows of its frame. All three are row-major.
    DeviceTensor indices;
    DeviceTensor regions;
};

/// An input with crops adds a last output: for each crop, the 2x3 matrix from the input's pixels to the frame's.
using Argument = std::variant<DeviceTensor, Frame, CroppedFrame, StagedFrames>;

/// By input name. For an input that takes a frame, a shape is the frame's height and width.
using InputShapes = std::map<std::string, Shape>;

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
    /// Null takes the context's.
    std::shared_ptr<Workspace> workspace{};
    /// The caller's memory for the weights. Graphs may share it. What input shapes after the first need beyond it is
    /// allocated.
    std::optional<Buffer> weightMemory{};
    /// The outputs, by name, that become 8-bit images.
    std::map<std::string, ImageOutput> imageOutputs{};
    /// Its results take the place of the outputs. The model must have one input, which takes a frame.
    Task task{};
};

/// The options of a graph that does a task on frames. Throws unless the model has one input.
GraphOptions taskOptions(const Model& model, const ImageOptions& image, const Task& task, Precision precision);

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
    /// As the model sees them.
    std::vector<TensorType> inputs{};
    std::vector<TensorType> outputs{};
    /// If not empty, this node's value must be read back before the rest can be compiled, the figures end there,
    /// and there are no outputs.
    std::string firstStageEnd{};
};

/// A model made ready to run on one context. Threads that share it take turns.
///
/// Inputs come in the order of the model's. One whose first size is declared as 1 can take a batch. Queues must be
/// in-order and belong to the context.
class Graph
{
public:
    Graph(std::shared_ptr<const Model> model, std::shared_ptr<Context> context, GraphOptions options);
    ~Graph();

    const std::shared_ptr<const Model>& model() const;
    const std::shared_ptr<Context>& context() const;
    const GraphOptions& options() const;
    /// Those that the options ask for, or else the model's.
    std::vector<std::string> outputNames() const;

    /// These two need a shape only for an input whose own is open. This one allocates and compiles nothing.
    MemoryNeeds memoryNeeds(const InputShapes& shapes = {}) const;
    /// Compiles, uploads the weights and takes the workspace, which the first run would do otherwise.
    void load(const InputShapes& shapes = {});

    /// Checks the inputs, compiles for their shapes if they are new, and enqueues one run. It waits only where a size
    /// or a branch depends on data, to read that one value.
    void enqueue(cl_command_queue queue, const std::vector<Argument>& inputs, const OutputProvider& provideOutputs);

    /// The same, with a future.
    Future submit(const Queue& queue, const std::vector<Argument>& inputs, const OutputProvider& provideOutputs,
                  Operands operands = {});

    /// Runs several times on a queue of its own, and returns the median time of each launch, or of each round of a
    /// chain.
    std::vector<LaunchProfile> profile(const std::vector<Argument>& inputs, const OutputProvider& provideOutputs);

private:
    class Impl;
    std::unique_ptr<Impl> impl_;
};

/// Lets other parts of the process take a graph by a number. Throws if the number is in use.
void publishGraph(int64_t id, std::shared_ptr<Graph> graph);
/// Null if no graph has the number.
std::shared_ptr<Graph> findGraph(int64_t id);
/// These throw if no graph has the number. Those who have taken a graph keep it when it is withdrawn.
std::shared_ptr<Graph> takeGraph(int64_t id);
void withdrawGraph(int64_t id);

/// What a graph would need for inputs of these shapes on a typical GPU. Touches no device.
MemoryNeeds estimateMemory(const Model& model, const std::vector<Shape>& inputShapes, Precision precision);

} // namespace xmclrt
