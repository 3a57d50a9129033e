#pragma once

#include "xmclrt/graph.hpp"
#include "xmclrt/preset.hpp"

namespace xmclrt {

struct Point
{
    float x = 0;
    float y = 0;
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
    std::vector<Point> keypoints;
};

struct Classification
{
    int classId = 0;
    /// A probability.
    float score = 0;
};

class FrameTask;

/// Frame in, boxes out. For one thread at a time.
class Detector
{
public:
    Detector(const std::shared_ptr<const Model>& model, std::shared_ptr<Context> context, const ImageOptions& image,
             const DetectionOptions& options, Precision precision);
    ~Detector();

    /// Compiles for frames of this size, which the first would do otherwise.
    void load(int width, int height);
    /// Waits for the result. The best score comes first.
    std::vector<Detection> detect(cl_command_queue queue, const Frame& frame);

private:
    std::unique_ptr<FrameTask> task_;
};

/// Frame in, best classes out. For one thread at a time.
class Classifier
{
public:
    Classifier(const std::shared_ptr<const Model>& model, std::shared_ptr<Context> context, const ImageOptions& image,
               const ClassificationOptions& options, Precision precision);
    ~Classifier();

    /// Compiles for frames of this size, which the first would do otherwise.
    void load(int width, int height);
    /// Waits for the result. The best score comes first.
    std::vector<Classification> classify(cl_command_queue queue, const Frame& frame);

private:
    std::unique_ptr<FrameTask> task_;
};

} // namespace xmclrt
