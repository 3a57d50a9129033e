#include "precomp.hpp"

#include "graph_core.hpp"
#include "params.hpp"
#include "results.hpp"

namespace cv::xmcl {
namespace {

/// The runtime's own check comes only with the first frame, and cannot name the field.
float checkedThreshold(float value, const char* name)
{
    if (!(value >= 0 && value <= 1))
        XMCL_BAD_ARG("DetectorParams::%s must be from 0 to 1, but is %g", name, value);
    return value;
}

xmclrt::Preset presetOf(const DetectorParams& params)
{
    if (params.presetJson.empty())
        XMCL_BAD_ARG("The parameters have no preset. Start from DetectorParams::preset().");
    xmclrt::Preset preset =
        checkedFor(TASK_DETECTION, xmclrt::parsePreset("DetectorParams::presetJson", params.presetJson));
    auto& options = std::get<xmclrt::DetectionOptions>(preset.task);
    options.scoreThreshold = checkedThreshold(params.scoreThreshold, "scoreThreshold");
    options.nmsThreshold = checkedThreshold(params.nmsThreshold, "nmsThreshold");
    options.isClassAgnostic = params.classAgnostic;
    options.maxDetections = params.maxDetections;
    return preset;
}

DetectorParams paramsOf(const xmclrt::Preset& preset)
{
    const auto& options = std::get<xmclrt::DetectionOptions>(preset.task);
    DetectorParams params;
    params.presetJson = preset.json;
    params.image = toOpenCV(preset.image);
    params.scoreThreshold = options.scoreThreshold;
    params.nmsThreshold = options.nmsThreshold;
    params.classAgnostic = options.isClassAgnostic;
    params.maxDetections = options.maxDetections;
    return params;
}

class DetectorImpl final : public Detector, public GraphCore
{
public:
    DetectorImpl(const Ptr<Model>& network, const DetectorParams& params, const xmclrt::Preset& preset)
        : GraphCore(network, params.image, preset.task, params.precision),
          labels_(params.labels.empty() ? xmclrt::labelsFor(*model(), preset) : params.labels)
    {
    }

    void detect(const Frame& frame, std::vector<Detection>& detections, OutputArray instances) override
    {
        enqueue(CV_Func, binderOf(frame), inScratch, [&](const Turn& turn, Outputs& outputs, const Tensors& tensors) {
            paintInstances(turn, outputs, tensors, frame.size(), instances);
            detections = toOpenCV(xmclrt::readDetections(turn.target.queue, tensors[0])[0]);
        });
    }

    void detect(const Frame& frame, DeviceDetections& detections, OutputArray instances) override
    {
        const auto place = [&](const Turn&, Outputs& outputs, const std::vector<xmclrt::TensorType>& types) {
            Tensors tensors =
                outputs.add(detections.table, {{{xmclrt::DType::F32, {types[0].shape[1], types[0].shape[2]}}}});
            if (types.size() > 1)
                tensors.push_back(outputs.addScratch(types[1]));
            return tensors;
        };
        enqueue(CV_Func, binderOf(frame), place, [&](const Turn& turn, Outputs& outputs, const Tensors& tensors) {
            paintInstances(turn, outputs, tensors, frame.size(), instances);
        });
    }

    String getLabel(int classId) const override { return labelOf(labels_, classId); }

private:
    static void paintInstances(const Turn& turn, Outputs& outputs, const Tensors& tensors, Size frame,
                               OutputArray instances)
    {
        if (!instances.needed())
            return;
        if (tensors.size() < 2)
            XMCL_BAD_ARG("The preset has no masks, so there are no instances to paint");
        const Tensors mask = outputs.add(instances, {{{xmclrt::DType::I32, {frame.height, frame.width}}}});
        turn.painter->paintInstances(turn.target.queue, tensors[0], tensors[1], mask[0]);
    }

    std::vector<String> labels_;
};

} // namespace

std::vector<Detection> toOpenCV(const std::vector<xmclrt::Detection>& found)
{
    std::vector<Detection> detections;
    for (const xmclrt::Detection& one : found)
    {
        Detection& detection = detections.emplace_back();
        detection.box = Rect2d(one.x, one.y, one.width, one.height);
        detection.score = one.score;
        detection.classId = one.classId;
        detection.anchor = one.anchor;
        for (const xmclrt::Keypoint& point : one.keypoints)
        {
            detection.keypoints.emplace_back(point.x, point.y);
            detection.keypointScores.push_back(point.score);
        }
    }
    return detections;
}

std::vector<Detection> DeviceDetections::download() const
{
    if (table.empty())
        return {};
    Mat rows;
    table.row(0).copyTo(rows);
    table.rowRange(0, 1 + cvRound(rows.at<float>(xmclrt::detection_table::Count))).copyTo(rows);
    return toOpenCV(xmclrt::detectionsIn(rows.ptr<float>(), rows.cols));
}

DetectorParams DetectorParams::preset(const String& name)
{
    return paramsOf(findPreset(name, TASK_DETECTION));
}

DetectorParams DetectorParams::fromModel(const Ptr<Model>& model)
{
    return paramsOf(findPreset(model, TASK_DETECTION));
}

Detector::~Detector() = default;

Ptr<Detector> Detector::create(const Ptr<Model>& model, const DetectorParams& params)
{
    return translateErrors(CV_Func, [&] { return makePtr<DetectorImpl>(model, params, presetOf(params)); });
}

} // namespace cv::xmcl
