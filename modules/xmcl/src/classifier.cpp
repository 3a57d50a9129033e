#include "precomp.hpp"

#include "graph_core.hpp"
#include "params.hpp"
#include "results.hpp"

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

class ClassifierImpl final : public Classifier, public GraphCore
{
public:
    ClassifierImpl(const Ptr<Model>& network, const ClassifierParams& params)
        : GraphCore(network, params.image, classificationOptions(params), params.precision),
          labels_(params.labels.empty() ? xmclrt::labelsFor(*model(), {}) : params.labels)
    {
    }

    void classify(const Frame& frame, std::vector<Classification>& classes) override
    {
        classes = bestOfEach(binderOf(frame))[0];
    }

    void classify(const Frame& frame, const Crops& crops, std::vector<std::vector<Classification>>& classes) override
    {
        classes = bestOfEach(binderOf(frame, crops));
    }

    void classifyInto(const Frame& frame, const Crops& crops, OutputArray table) override
    {
        enqueue(CV_Func, binderOf(frame, crops),
                [&](const Turn&, Outputs& outputs, const std::vector<xmclrt::TensorType>& types) {
                    return Tensors{outputs.add(table, {{types[0], true}})[0], outputs.addScratch(types[1])};
                });
    }

    String getLabel(int classId) const override { return labelOf(labels_, classId); }

private:
    std::vector<std::vector<Classification>> bestOfEach(const Binder& bind)
    {
        std::vector<std::vector<Classification>> items;
        enqueue("classify", bind, inScratch, [&](const Turn& turn, Outputs&, const Tensors& tensors) {
            for (const auto& best : xmclrt::readClasses(turn.target.queue, tensors[0]))
                items.push_back(toOpenCV(best));
        });
        return items;
    }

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

std::vector<Classification> toOpenCV(const std::vector<xmclrt::Classification>& best)
{
    std::vector<Classification> classes(best.size());
    for (size_t i = 0; i < best.size(); ++i)
    {
        classes[i].classId = best[i].classId;
        classes[i].score = best[i].score;
    }
    return classes;
}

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
