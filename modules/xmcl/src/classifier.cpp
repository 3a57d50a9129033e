#include "precomp.hpp"

#include "errors.hpp"
#include "task_runner.hpp"
#include "xmclrt/tasks.hpp"

namespace cv::xmcl {
namespace {

xmclrt::ClassificationOptions classificationOptions(const ClassifierParams& params)
{
    if (params.topK < 1)
        XMCL_BAD_ARG("ClassifierParams::topK must be at least 1, but is %d", params.topK);
    xmclrt::ClassificationOptions options;
    options.count = params.topK;
    return options;
}

class ClassifierImpl final : public Classifier
{
public:
    ClassifierImpl(const Ptr<Model>& model, const ClassifierParams& params)
        : runner_(model, params.image, classificationOptions(params), params.precision), labels_(params.labels)
    {
    }

    void classify(InputArray frame, std::vector<Classification>& classes) override
    {
        const auto best = translateErrors(CV_Func, [&] { return runner_.run(&xmclrt::Classifier::classify, frame); });
        classes.resize(best.size());
        for (size_t i = 0; i < best.size(); ++i)
        {
            classes[i].classId = best[i].classId;
            classes[i].score = best[i].score;
        }
    }

    String getLabel(int classId) const override { return labelOf(labels_, classId); }

private:
    TaskRunner<xmclrt::Classifier, xmclrt::ClassificationOptions> runner_;
    std::vector<String> labels_;
};

ClassifierParams paramsOf(const xmclrt::Preset& preset)
{
    ClassifierParams params;
    params.image = toOpenCV(preset.image);
    params.topK = std::get<xmclrt::ClassificationOptions>(preset.task).count;
    params.labels = preset.labels;
    return params;
}

} // namespace

ClassifierParams ClassifierParams::preset(const String& name)
{
    return paramsOf(findPreset(name, TASK_CLASSIFICATION));
}

ClassifierParams ClassifierParams::fromModel(const Ptr<Model>& model)
{
    return paramsOf(findPreset(model, TASK_CLASSIFICATION));
}

Classifier::~Classifier() = default;

Ptr<Classifier> Classifier::create(const Ptr<Model>& model, const ClassifierParams& params)
{
    return translateErrors(CV_Func, [&] { return makePtr<ClassifierImpl>(model, params); });
}

} // namespace cv::xmcl
