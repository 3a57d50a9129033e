#include "precomp.hpp"

#include "errors.hpp"
#include "model.hpp"
#include "params.hpp"

#include <algorithm>

namespace cv::xmcl {
namespace {

static_assert(FIT_STRETCH == static_cast<int>(xmclrt::ImageFit::Stretch) &&
              FIT_LETTERBOX == static_cast<int>(xmclrt::ImageFit::Letterbox) &&
              FIT_CENTER_CROP == static_cast<int>(xmclrt::ImageFit::CenterCrop));

/// In the order of xmclrt::Sampling.
constexpr std::array<int, 4> kInterpolations{INTER_NEAREST, INTER_NEAREST_EXACT, INTER_LINEAR, INTER_AREA};

Task taskOf(const xmclrt::Preset& preset)
{
    if (std::holds_alternative<xmclrt::DetectionOptions>(preset.task))
        return TASK_DETECTION;
    return std::holds_alternative<xmclrt::ClassificationOptions>(preset.task) ? TASK_CLASSIFICATION : TASK_SEGMENTATION;
}

const char* classFor(Task task)
{
    return std::array{"Detector", "Classifier", "Segmenter"}[task];
}

} // namespace

xmclrt::Preset checkedFor(Task task, xmclrt::Preset preset)
{
    if (taskOf(preset) != task)
        XMCL_BAD_ARG("The preset '%s' is for a %s, not a %s", preset.name.c_str(), classFor(taskOf(preset)),
                     classFor(task));
    return preset;
}

xmclrt::Precision toRuntime(Precision precision)
{
    switch (precision)
    {
    case PRECISION_FP32: return xmclrt::Precision::FP32;
    case PRECISION_FP16: return xmclrt::Precision::FP16;
    }
    XMCL_BAD_ARG("The precision must be PRECISION_FP32 or PRECISION_FP16");
}

xmclrt::SvmAccess toRuntime(AccessFlag access)
{
    if (access == ACCESS_READ)
        return xmclrt::SvmAccess::Read;
    return access == ACCESS_WRITE ? xmclrt::SvmAccess::Overwrite : xmclrt::SvmAccess::ReadWrite;
}

xmclrt::InputShapes toRuntime(const std::map<String, std::vector<int>>& shapes)
{
    xmclrt::InputShapes converted;
    for (const auto& [name, shape] : shapes)
        converted[name].assign(shape.begin(), shape.end());
    return converted;
}

xmclrt::ImageOptions toRuntime(const ImageParams& params)
{
    if (params.fit < FIT_STRETCH || params.fit > FIT_CENTER_CROP)
        XMCL_BAD_ARG("ImageParams::fit must be FIT_STRETCH, FIT_LETTERBOX or FIT_CENTER_CROP");
    // Assigning one number to a Scalar zeroes its other channels, which would blank two colours without a word.
    if (params.scale[0] == 0 || params.scale[1] == 0 || params.scale[2] == 0)
        XMCL_BAD_ARG("ImageParams::scale is zero for a channel. Give three values, or Scalar::all(x).");

    const auto* sampling = std::find(kInterpolations.begin(), kInterpolations.end(), params.interpolation);
    if (sampling == kInterpolations.end())
        XMCL_BAD_ARG(
            "ImageParams::interpolation must be INTER_LINEAR, INTER_NEAREST, INTER_NEAREST_EXACT or INTER_AREA");

    xmclrt::ImageOptions options;
    options.sampling = static_cast<xmclrt::Sampling>(sampling - kInterpolations.begin());
    options.defaultWidth = params.defaultSize.width;
    options.defaultHeight = params.defaultSize.height;
    options.isCentered = params.center;
    options.roundsToNearest = params.roundSize;
    options.fit = static_cast<xmclrt::ImageFit>(params.fit);
    options.width = params.size.width;
    options.height = params.size.height;
    options.sizeMultiple = params.sizeMultiple;
    options.cropFraction = params.cropFraction;
    options.swapRedBlue = params.swapRB;
    options.padValue = params.padValue;
    options.mean = {params.mean[0], params.mean[1], params.mean[2]};
    options.scale = {params.scale[0], params.scale[1], params.scale[2]};
    return options;
}

ImageParams toOpenCV(const xmclrt::ImageOptions& options)
{
    ImageParams params;
    params.interpolation = kInterpolations[static_cast<size_t>(options.sampling)];
    params.defaultSize = Size(options.defaultWidth, options.defaultHeight);
    params.center = options.isCentered;
    params.roundSize = options.roundsToNearest;
    params.fit = static_cast<ImageFit>(options.fit);
    params.size = Size(options.width, options.height);
    params.sizeMultiple = options.sizeMultiple;
    params.cropFraction = options.cropFraction;
    params.swapRB = options.swapRedBlue;
    params.padValue = options.padValue;
    params.mean = Scalar(options.mean[0], options.mean[1], options.mean[2]);
    params.scale = Scalar(options.scale[0], options.scale[1], options.scale[2]);
    return params;
}

Task getPresetTask(const String& name)
{
    return taskOf(translateErrors(CV_Func, [&] { return xmclrt::findPreset(name); }));
}

Task getModelTask(const Ptr<Model>& model)
{
    return taskOf(translateErrors(CV_Func, [&] { return xmclrt::presetOf(*runtimeModel(model)); }));
}

xmclrt::Preset findPreset(const String& name, Task task)
{
    return checkedFor(task, translateErrors(CV_Func, [&] { return xmclrt::findPreset(name); }));
}

xmclrt::Preset findPreset(const Ptr<Model>& model, Task task)
{
    return checkedFor(task, translateErrors(CV_Func, [&] { return xmclrt::presetOf(*runtimeModel(model)); }));
}

String labelOf(const std::vector<String>& labels, int classId)
{
    const bool named = classId >= 0 && classId < static_cast<int>(labels.size()) && !labels[classId].empty();
    return named ? labels[classId] : std::to_string(classId);
}

} // namespace cv::xmcl
