// Reads what a graph with a task has computed. Each of its outputs has an item for each frame or crop.
#pragma once

#include "xmclrt/graph.hpp"
#include "xmclrt/program.hpp"

namespace xmclrt {

/// A detector's first output has a row of these, and then one for each box, the best first.
namespace detection_table {

enum Header
{
    Count,
    KeypointCount
};

enum Column
{
    X,
    Y,
    Width,
    Height,
    Score,
    ClassId,
    Anchor,
    /// Then x, y and a score for each keypoint, and last the weights of the masks.
    FirstKeypoint
};

constexpr int keypointColumns = 3;

} // namespace detection_table

struct Keypoint
{
    float x = 0;
    float y = 0;
    float score = 0;
};

/// In frame pixels. The box is clipped to the frame.
struct Detection
{
    float x = 0;
    float y = 0;
    float width = 0;
    float height = 0;
    float score = 0;
    int classId = 0;
    /// Its row in the model's output.
    int anchor = 0;
    std::vector<Keypoint> keypoints;
};

struct Classification
{
    int classId = 0;
    /// A probability.
    float score = 0;
};

/// These wait for the queue. The best score comes first.
std::vector<std::vector<Detection>> readDetections(cl_command_queue queue, const DeviceTensor& table);
std::vector<std::vector<Classification>> readClasses(cl_command_queue queue, const DeviceTensor& table);

/// One item of a detector's table that lies in host memory.
std::vector<Detection> detectionsIn(const float* table, std::size_t columns);

/// Makes images of a frame's size from a graph's outputs for it. Safe to share between threads.
class MaskPainter
{
public:
    explicit MaskPainter(const Graph& graph);

    /// Builds the program, if the graph's task has masks, which the first of them would do otherwise.
    void load() const;

    /// Of a segmenter's mask: float32 for a probability, uint8 for up to 256 classes, and otherwise uint16.
    DType maskType(const TensorType& scores) const;

    /// A mask is a matrix of the frame's height and width. The others have one item.
    void paintClasses(cl_command_queue queue, const DeviceTensor& scores, const DeviceTensor& mask) const;
    /// Gives each pixel, as int32, the place of the best detection whose mask covers it, or -1.
    void paintInstances(cl_command_queue queue, const DeviceTensor& table, const DeviceTensor& prototypes,
                        const DeviceTensor& mask) const;

private:
    Program program() const;
    void paint(cl_command_queue queue, const std::string& kernel, std::vector<LaunchArgument> sources,
               const DeviceTensor& mask) const;

    std::shared_ptr<Context> context_;
    Task task_;
    TensorInfo input_;
    ImageOptions image_;
    mutable std::mutex mutex_;
    mutable std::map<std::string, Kernel> kernels_;
};

} // namespace xmclrt
