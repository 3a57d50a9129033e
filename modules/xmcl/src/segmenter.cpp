#include "precomp.hpp"

#include "graph_core.hpp"
#include "params.hpp"

namespace cv::xmcl {
namespace {

static_assert(ACTIVATION_SIGMOID == static_cast<int>(xmclrt::Activation::Sigmoid) &&
              ACTIVATION_SOFTMAX == static_cast<int>(xmclrt::Activation::Softmax));

xmclrt::SegmentationOptions optionsOf(const SegmenterParams& params)
{
    if (params.activation < ACTIVATION_NONE || params.activation > ACTIVATION_SOFTMAX ||
        (params.output != SEGMENT_CLASS_IDS && params.output != SEGMENT_PROBABILITY))
        XMCL_BAD_ARG("SegmenterParams::activation or SegmenterParams::output is none of its enum's values");
    return {static_cast<xmclrt::Activation>(params.activation),
            params.output == SEGMENT_PROBABILITY ? std::optional(params.classId) : std::nullopt};
}

SegmenterParams paramsOf(const xmclrt::Preset& preset)
{
    const auto& options = std::get<xmclrt::SegmentationOptions>(preset.task);
    SegmenterParams params;
    params.image = toOpenCV(preset.image);
    params.output = options.probabilityOf ? SEGMENT_PROBABILITY : SEGMENT_CLASS_IDS;
    params.classId = options.probabilityOf.value_or(params.classId);
    params.activation = static_cast<Activation>(options.activation);
    params.labels = preset.labels;
    return params;
}

class SegmenterImpl final : public Segmenter, public GraphCore
{
public:
    SegmenterImpl(const Ptr<Model>& network, const SegmenterParams& params)
        : GraphCore(network, params.image, optionsOf(params), params.precision),
          labels_(params.labels.empty() ? xmclrt::labelsFor(*model(), {}) : params.labels)
    {
    }

    void segment(const Frame& frame, OutputArray mask) override
    {
        enqueue(CV_Func, binderOf(frame), inScratch, [&](const Turn& turn, Outputs& outputs, const Tensors& scores) {
            const xmclrt::TensorType type{turn.painter->maskType(scores[0].type),
                                          {frame.size().height, frame.size().width}};
            turn.painter->paintClasses(turn.target.queue, scores[0], outputs.add(mask, {{type}})[0]);
        });
    }

    String getLabel(int classId) const override { return labelOf(labels_, classId); }

private:
    std::vector<String> labels_;
};

} // namespace

SegmenterParams SegmenterParams::preset(const String& name)
{
    return paramsOf(findPreset(name, TASK_SEGMENTATION));
}

SegmenterParams SegmenterParams::fromModel(const Ptr<Model>& model)
{
    return paramsOf(findPreset(model, TASK_SEGMENTATION));
}

Segmenter::~Segmenter() = default;

Ptr<Segmenter> Segmenter::create(const Ptr<Model>& model, const SegmenterParams& params)
{
    return translateErrors(CV_Func, [&] { return makePtr<SegmenterImpl>(model, params); });
}

} // namespace cv::xmcl
