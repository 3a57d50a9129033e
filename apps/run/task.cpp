#include "task.hpp"

#include "drawing.hpp"
#include "labels.hpp"
#include "usage_error.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <opencv2/xmcl.hpp>

#include <cmath>

namespace xmcl_command {
namespace {

using nlohmann::ordered_json;

double roundedPixels(double value)
{
    return std::round(value * 100) / 100;
}

double roundedScore(double value)
{
    return std::round(value * 1e6) / 1e6;
}

ordered_json toJson(const cv::Rect2d& box)
{
    // Rounding the corners, and not the size, keeps a clipped box inside the frame.
    const double x = roundedPixels(box.x);
    const double y = roundedPixels(box.y);
    return {x, y, roundedPixels(box.br().x - x), roundedPixels(box.br().y - y)};
}

template <typename Params>
Params commonParams(const RunOptions& options, const cv::Ptr<cv::xmcl::Model>& model)
{
    Params params = options.preset.empty() ? Params::fromModel(model) : Params::preset(options.preset);
    params.precision = options.precision == "fp16" ? cv::xmcl::PRECISION_FP16 : cv::xmcl::PRECISION_FP32;
    if (!options.labels.empty())
        params.labels = readLabels(options.labels);
    return params;
}

class DetectionTask final : public Task
{
public:
    DetectionTask(const RunOptions& options, const cv::Ptr<cv::xmcl::Model>& model)
    {
        auto params = commonParams<cv::xmcl::DetectorParams>(options, model);
        params.scoreThreshold = options.score.value_or(params.scoreThreshold);
        params.nmsThreshold = options.nms.value_or(params.nmsThreshold);
        detector_ = cv::xmcl::Detector::create(model, params);
    }

    void process(cv::InputArray frame, Answers& answers) const override
    {
        detector_->detect(frame, answers.detections);
    }
    int addTo(cv::xmcl::Scheduler& scheduler) const override { return scheduler.add(detector_); }
    void collect(const cv::xmcl::FrameFuture& future, Answers& answers) const override
    {
        answers.detections = future.getDetections();
    }

    void describe(const Answers& answers, ordered_json& record) const override
    {
        ordered_json& detections = record["detections"] = ordered_json::array();
        for (const cv::xmcl::Detection& detection : answers.detections)
        {
            ordered_json entry = {{"box", toJson(detection.box)},
                                  {"score", roundedScore(detection.score)},
                                  {"class", detection.classId},
                                  {"label", detector_->getLabel(detection.classId)}};
            for (const cv::Point2f& point : detection.keypoints)
                entry["keypoints"].push_back({roundedPixels(point.x), roundedPixels(point.y)});
            detections.push_back(std::move(entry));
        }
    }

    void draw(const Answers& answers, cv::Mat& frame) const override
    {
        // The best come last, so that nothing covers them.
        for (auto detection = answers.detections.rbegin(); detection != answers.detections.rend(); ++detection)
            drawDetection(frame, *detection, detector_->getLabel(detection->classId));
    }

private:
    cv::Ptr<cv::xmcl::Detector> detector_;
};

class ClassificationTask final : public Task
{
public:
    ClassificationTask(const RunOptions& options, const cv::Ptr<cv::xmcl::Model>& model)
    {
        const auto params = commonParams<cv::xmcl::ClassifierParams>(options, model);
        classifier_ = cv::xmcl::Classifier::create(model, params);
    }

    void process(cv::InputArray frame, Answers& answers) const override
    {
        classifier_->classify(frame, answers.classes);
    }
    int addTo(cv::xmcl::Scheduler& scheduler) const override { return scheduler.add(classifier_); }
    void collect(const cv::xmcl::FrameFuture& future, Answers& answers) const override
    {
        answers.classes = future.getClasses();
    }

    void describe(const Answers& answers, ordered_json& record) const override
    {
        ordered_json& classes = record["classes"] = ordered_json::array();
        for (const cv::xmcl::Classification& guess : answers.classes)
            classes.push_back({{"class", guess.classId},
                               {"score", roundedScore(guess.score)},
                               {"label", classifier_->getLabel(guess.classId)}});
    }

    void draw(const Answers& answers, cv::Mat& frame) const override
    {
        for (size_t rank = 0; rank < answers.classes.size(); ++rank)
            drawClassification(frame, answers.classes[rank], classifier_->getLabel(answers.classes[rank].classId),
                               static_cast<int>(rank));
    }

private:
    cv::Ptr<cv::xmcl::Classifier> classifier_;
};

class SegmentationTask final : public Task
{
public:
    SegmentationTask(const RunOptions& options, const cv::Ptr<cv::xmcl::Model>& model)
    {
        auto params = commonParams<cv::xmcl::SegmenterParams>(options, model);
        params.output = cv::xmcl::SEGMENT_CLASS_IDS;
        segmenter_ = cv::xmcl::Segmenter::create(model, params);
    }

    void process(cv::InputArray frame, Answers& answers) const override
    {
        segmenter_->segment(frame, answers.classIds);
    }
    int addTo(cv::xmcl::Scheduler& scheduler) const override { return scheduler.add(segmenter_); }
    void collect(const cv::xmcl::FrameFuture& future, Answers& answers) const override { future.get(answers.classIds); }

    void describe(const Answers& answers, ordered_json& record) const override
    {
        const cv::Mat_<ushort> classIds = answers.classIds;
        std::vector<int64_t> pixels(*std::max_element(classIds.begin(), classIds.end()) + 1);
        for (const ushort classId : classIds)
            ++pixels[classId];
        for (int classId = 0; classId < static_cast<int>(pixels.size()); ++classId)
            if (pixels[classId] > 0)
                record["segments"].push_back(
                    {{"class", classId}, {"pixels", pixels[classId]}, {"label", segmenter_->getLabel(classId)}});
    }

    void draw(const Answers& answers, cv::Mat& frame) const override { drawSegments(frame, answers.classIds); }

private:
    cv::Ptr<cv::xmcl::Segmenter> segmenter_;
};

} // namespace

std::unique_ptr<Task> Task::create(const RunOptions& options)
{
    cv::xmcl::ReadParams reading;
    reading.trustBinaries = options.trustBinaries;
    const cv::Ptr<cv::xmcl::Model> model = cv::xmcl::readModel(options.model, reading);
    if (options.preset.empty() && model->getInfo().presetName.empty())
        throw UsageError("--preset is required, unless the model is a .xmcl file that holds one");
    const cv::xmcl::Task task = options.preset.empty() ? getModelTask(model) : cv::xmcl::getPresetTask(options.preset);
    if (task == cv::xmcl::TASK_DETECTION)
        return std::make_unique<DetectionTask>(options, model);
    if (options.score || options.nms)
        throw UsageError("--score and --nms are for detectors, and this preset is not for one");
    if (task == cv::xmcl::TASK_CLASSIFICATION)
        return std::make_unique<ClassificationTask>(options, model);
    return std::make_unique<SegmentationTask>(options, model);
}

} // namespace xmcl_command
