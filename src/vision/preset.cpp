#include "xmclrt/preset.hpp"

#include "ir/embedded_files.hpp"
#include "ir/fail.hpp"
#include "vision/preset_json.hpp"
#include "xmclrt/package.hpp"

#include <nlohmann/json.hpp>

namespace xmclrt {
namespace {

using Json = nlohmann::json;

ImageOptions readImage(const Json& json)
{
    static const std::map<std::string, ImageFit> fits{
        {"stretch", ImageFit::Stretch}, {"letterbox", ImageFit::Letterbox}, {"center_crop", ImageFit::CenterCrop}};
    ImageOptions image;
    image.fit = fits.at(json.at("fit"));
    image.sizeMultiple = json.value("size_multiple", image.sizeMultiple);
    image.cropFraction = json.value("crop_fraction", image.cropFraction);
    image.swapRedBlue = json.at("channels") == "rgb";
    image.padValue = json.value("pad", image.padValue);
    image.mean = json.value("mean", image.mean);
    const std::array<double, 3> deviation = json.value("deviation", image.scale);
    for (std::size_t channel = 0; channel < deviation.size(); ++channel)
        image.scale[channel] = 1 / deviation[channel];
    return image;
}

HeadField readField(const Json& head, const char* name)
{
    if (!head.contains(name))
        return {};
    const Json& field = head[name];
    return {field.value("outputs", std::vector<std::string>{}), field.value("first", 0), field.value("count", -1)};
}

DetectionOptions readDetection(const Json& json)
{
    return {{json.at("strides"), readField(json, "box"), readField(json, "objectness"), readField(json, "classes"),
             readField(json, "keypoints"), json.at("score") == "geometric_mean"},
            json.at("score_threshold"),
            json.at("nms_threshold")};
}

} // namespace

Preset vision::parsePreset(const std::string& name, std::string_view text)
try
{
    const Json json = Json::parse(text);
    Preset preset{name, readImage(json.at("image")), {}, json.value("labels", std::vector<std::string>{})};
    if (json.contains("detect"))
        preset.task = readDetection(json["detect"]);
    else
        preset.task = ClassificationOptions{json.at("classify").at("count")};
    return preset;
}
catch (const std::exception& error)
{
    fail(ErrorCode::BadModel, "the preset '{}' is damaged: {}", name, error.what());
}

std::string_view vision::presetJson(const std::string& name)
{
    const auto file = presetFiles().find(name + ".json");
    if (file == presetFiles().end())
    {
        std::string known;
        for (const auto& [fileName, text] : presetFiles())
            known += fmt::format("{}{}", known.empty() ? "" : ", ", fileName.substr(0, fileName.rfind('.')));
        fail(ErrorCode::InvalidArgument, "there is no preset '{}'; the presets are {}", name, known);
    }
    return file->second;
}

Preset findPreset(const std::string& name)
{
    return vision::parsePreset(name, vision::presetJson(name));
}

Preset presetOf(const Model& model)
{
    if (model.package() == nullptr || model.package()->presetJson.empty())
        fail(ErrorCode::InvalidArgument, "the model's file holds no preset; name one");
    return vision::parsePreset(model.package()->presetName, model.package()->presetJson);
}

} // namespace xmclrt
