#include "precomp.hpp"

#include "errors.hpp"
#include "model.hpp"
#include "params.hpp"
#include "program.hpp"
#include "target.hpp"
#include "tensor_types.hpp"
#include "xmclrt/package.hpp"

namespace cv::xmcl {
namespace {

std::vector<String> namesOf(const std::vector<xmclrt::TensorInfo>& tensors)
{
    std::vector<String> names;
    for (const xmclrt::TensorInfo& tensor : tensors)
        names.push_back(tensor.name);
    return names;
}

ModelInfo infoOf(const xmclrt::PackageInfo& package)
{
    ModelInfo info;
    info.format = package.model.format;
    info.inputNames = namesOf(package.model.inputs);
    info.outputNames = namesOf(package.model.outputs);
    for (const auto* tensors : {&package.model.inputs, &package.model.outputs})
        for (const xmclrt::TensorInfo& tensor : *tensors)
            info.types.emplace(tensor.name, toOpenCV(tensor.type));
    info.version = package.version;
    info.crc = package.crc;
    info.presetName = package.presetName;
    info.privateData = toOpenCV(package.privateData);
    return info;
}

xmclrt::LoadOptions loadOptions(const ReadParams& params)
{
    return {toRuntime(params.operators), params.trustBinaries};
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
        XMCL_BAD_ARG("The model has no input or output named '%s'", name.c_str());
    }

    ModelInfo getInfo() const override { return infoOf(xmclrt::packageInfoOf(*model_)); }

    const std::shared_ptr<const xmclrt::Model>& runtimeModel() const { return model_; }

private:
    std::shared_ptr<const xmclrt::Model> model_;
};

} // namespace

Model::~Model() = default;

Ptr<Model> readModel(const String& path)
{
    return readModel(path, ReadParams());
}

Ptr<Model> readModel(const std::vector<uchar>& buffer)
{
    return readModel(buffer, ReadParams());
}

Ptr<Model> readModel(const String& path, const ReadParams& params)
{
    return toOpenCV(translateErrors(CV_Func, [&] { return xmclrt::Model::fromFile(path, loadOptions(params)); }));
}

Ptr<Model> readModel(const std::vector<uchar>& buffer, const ReadParams& params)
{
    return toOpenCV(
        translateErrors(CV_Func, [&] { return xmclrt::Model::fromBytes(toRuntime(buffer), loadOptions(params)); }));
}

ModelInfo readModelInfo(const String& path)
{
    return infoOf(translateErrors(CV_Func, [&] { return xmclrt::readPackageInfo(path); }));
}

ModelInfo readModelInfo(const std::vector<uchar>& buffer)
{
    return infoOf(translateErrors(CV_Func, [&] { return xmclrt::readPackageInfo(buffer.data(), buffer.size()); }));
}

void compileModel(const String& modelPath, const String& path, const CompileParams& params)
{
    translateErrors(CV_Func, [&] {
        xmclrt::PackageOptions options;
        options.preset = params.preset;
        if (!params.privateData.empty())
            options.privateData = toRuntime(params.privateData);
        if (params.withBinaries)
            options.binariesFor = currentTarget().context->device();
        options.precision = toRuntime(params.precision);
        options.shapes = toRuntime(params.shapes);
        options.operators = toRuntime(params.operators);
        xmclrt::writePackage(modelPath, path, options);
    });
}

Ptr<Model> toOpenCV(const std::shared_ptr<const xmclrt::Model>& model)
{
    return makePtr<ModelImpl>(model);
}

std::shared_ptr<const xmclrt::Model> runtimeModel(const Ptr<Model>& model)
{
    return implementationOf<ModelImpl>(model, "model", "readModel").runtimeModel();
}

std::shared_ptr<const xmclrt::Model> runnableModel(const Ptr<Model>& model)
{
    runtimeModel(model)->requireSupported();
    return runtimeModel(model);
}

} // namespace cv::xmcl
