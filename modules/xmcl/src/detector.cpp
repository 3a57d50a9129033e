#include "precomp.hpp"

#include "errors.hpp"
#include "task_runner.hpp"
#include "xmclrt/tasks.hpp"

namespace cv::xmcl {
namespace {

/// The runtime's own check comes only with the first frame, and cannot name the field.
float checkedThreshold(float value, const char* name)
{
    if (!(value >= 0 && value <= 1))
        XMCL_BAD_ARG("DetectorParams::%s must be from 0 to 1, but is %g", name, value);
    return value;
}

xmclrt::DetectionOptions detectionOptions(const Ptr<Model>& model, const DetectorParams& params)
{
    if (params.presetName.empty() && model && model->getInfo().presetName.empty())
        XMCL_BAD_ARG("The parameters name no preset. Start from DetectorParams::preset().");
    const xmclrt::Preset preset =
        params.presetName.empty() ? findPreset(model, TASK_DETECTION) : findPreset(params.presetName, TASK_DETECTION);
    auto options = std::get<xmclrt::DetectionOptions>(preset.task);
    options.scoreThreshold = checkedThreshold(params.scoreThreshold, "scoreThreshold");
    options.nmsThreshold = checkedThreshold(params.nmsThreshold, "nmsThreshold");
    return options;
}

Detection toOpenCV(const xmclrt::Detection& found)
{
    Detection detection;
    detection.box = Rect2d(found.x, found.y, found.width, found.height);
    detection.score = found.score;
    detection.classId = found.classId;
    for (const xmclrt::Point& point : found.keypoints)
        detection.keypoints.emplace_back(point.x, point.y);
    return detection;
}

class DetectorImpl final : public Detector
{
public:
    DetectorImpl(const Ptr<Model>& model, const DetectorParams& params)
        : runner_(model, params.image, detectionOptions(model, params), params.precision), labels_(params.labels)
    {
    }

    void detect(InputArray frame, std::vector<Detection>& detections) override
    {
        const auto found = translateErrors(CV_Func, [&] { return runner_.run(&xmclrt::Detector::detect, frame); });
        detections.clear();
        for (const xmclrt::Detection& detection : found)
            detections.push_back(toOpenCV(detection));
    }

    String getLabel(int classId) const override { return labelOf(labels_, classId); }

private:
    TaskRunner<xmclrt::Detector, xmclrt::DetectionOptions> runner_;
    std::vector<String> labels_;
};

DetectorParams paramsOf(const xmclrt::Preset& preset, const String& name)
{
    const auto& options = std::get<xmclrt::DetectionOptions>(preset.task);
    DetectorParams params;
    params.presetName = name;
    params.image = xmcl::toOpenCV(preset.image);
    params.scoreThreshold = options.scoreThreshold;
    params.nmsThreshold = options.nmsThreshold;
    params.labels = preset.labels;
    return params;
}

} // namespace

DetectorParams DetectorParams::preset(const String& name)
{
    return paramsOf(findPreset(name, TASK_DETECTION), name);
}

DetectorParams DetectorParams::fromModel(const Ptr<Model>& model)
{
    return paramsOf(findPreset(model, TASK_DETECTION), "");
}

Detector::~Detector() = default;

Ptr<Detector> Detector::create(const Ptr<Model>& model, const DetectorParams& params)
{
    return translateErrors(CV_Func, [&] { return makePtr<DetectorImpl>(model, params); });
}

} // namespace cv::xmcl
