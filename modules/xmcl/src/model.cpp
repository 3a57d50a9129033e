#include "precomp.hpp"

#include "errors.hpp"
#include "model.hpp"

namespace cv::xmcl {
namespace {

std::vector<String> namesOf(const std::vector<xmclrt::TensorInfo>& tensors)
{
    std::vector<String> names;
    for (const xmclrt::TensorInfo& tensor : tensors)
        names.push_back(tensor.name);
    return names;
}

class ModelImpl final : public Model
{
public:
    explicit ModelImpl(std::shared_ptr<const xmclrt::Model> model) : model_(std::move(model)) {}

    std::vector<String> getInputNames() const override { return namesOf(model_->info().inputs); }
    std::vector<String> getOutputNames() const override { return namesOf(model_->info().outputs); }

    std::vector<int> getShape(const String& name) const override
    {
        for (const auto* tensors : {&model_->info().inputs, &model_->info().outputs})
            for (const xmclrt::TensorInfo& tensor : *tensors)
                if (tensor.name == name)
                    return {tensor.type.shape.begin(), tensor.type.shape.end()};
        CV_Error_(Error::StsBadArg, ("The model has no input or output named '%s'", name.c_str()));
    }

    const std::shared_ptr<const xmclrt::Model>& runtimeModel() const { return model_; }

private:
    std::shared_ptr<const xmclrt::Model> model_;
};

} // namespace

Model::~Model() = default;

Ptr<Model> readModel(const String& path)
{
    return makePtr<ModelImpl>(translateErrors(CV_Func, [&] { return xmclrt::Model::fromFile(path); }));
}

Ptr<Model> readModel(const std::vector<uchar>& buffer)
{
    const auto* first = reinterpret_cast<const std::byte*>(buffer.data());
    const auto parse = [&] { return xmclrt::Model::fromBytes({first, first + buffer.size()}); };
    return makePtr<ModelImpl>(translateErrors(CV_Func, parse));
}

std::shared_ptr<const xmclrt::Model> runnableModel(const Ptr<Model>& model)
{
    const auto* impl = dynamic_cast<const ModelImpl*>(model.get());
    if (!impl)
        CV_Error(Error::StsNullPtr, "The model is empty. Get one from readModel().");
    impl->runtimeModel()->requireSupported();
    return impl->runtimeModel();
}

} // namespace cv::xmcl
