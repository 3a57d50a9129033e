#include "xmclrt/preset.hpp"

#include "ir/embedded_files.hpp"
#include "ir/files.hpp"
#include "vision/heads.hpp"
#include "vision/metadata.hpp"
#include "xmclrt/package.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <set>

namespace xmclrt {
namespace {

using Json = nlohmann::json;

/// A JSON object that remembers what was read, so that a misspelt key is not silently ignored.
class Object
{
public:
    /// Reads the whole of an object.
    template <typename Read>
    static auto read(const Json& json, const std::string& path, Read readMembers)
    {
        if (!json.is_object())
            fail(ErrorCode::InvalidArgument, "{} must be an object", path.empty() ? "it" : "'" + path + "'");
        Object object(json, path.empty() ? path : path + ".");
        auto result = readMembers(object);
        for (const auto& [key, value] : json.items())
            if (object.asked_.count(key) == 0)
                fail(ErrorCode::InvalidArgument, "'{}{}' is not a key; the keys there are {}", object.path_, key,
                     fmt::join(object.asked_, ", "));
        return result;
    }

    bool has(const std::string& key)
    {
        asked_.insert(key);
        return json_.contains(key);
    }

    /// Leaves `value` alone if the key is missing.
    template <typename T>
    void get(const std::string& key, T& value)
    try
    {
        if (has(key))
            json_[key].get_to(value);
    }
    catch (const Json::exception& error)
    {
        fail(ErrorCode::InvalidArgument, "'{}{}' has the wrong type: {}", path_, key, error.what());
    }

    template <typename T>
    void choose(const std::string& key, T& value, const std::map<std::string, T>& choices)
    {
        if (!has(key))
            return;
        std::vector<std::string> names;
        for (const auto& [name, meaning] : choices)
        {
            if (json_[key] == name)
                return void(value = meaning);
            names.push_back(name);
        }
        fail(ErrorCode::InvalidArgument, "'{}{}' must be one of {}", path_, key, fmt::join(names, ", "));
    }

    template <typename Read>
    auto member(const std::string& key, Read readMembers)
    {
        if (!has(key))
            fail(ErrorCode::InvalidArgument, "'{}{}' is missing", path_, key);
        return read(json_[key], path_ + key, readMembers);
    }

    bool isText(const std::string& key) { return has(key) && json_[key].is_string(); }

private:
    Object(const Json& json, std::string path) : json_(json), path_(std::move(path)) {}

    const Json& json_;
    std::string path_;
    std::set<std::string> asked_;
};

ImageOptions readImage(Object& json)
{
    ImageOptions image;
    json.choose(
        "fit", image.fit,
        {{"stretch", ImageFit::Stretch}, {"letterbox", ImageFit::Letterbox}, {"center_crop", ImageFit::CenterCrop}});
    json.choose("sampling", image.sampling,
                {{"nearest", Sampling::Nearest},
                 {"nearest_exact", Sampling::NearestExact},
                 {"linear", Sampling::Linear},
                 {"area", Sampling::Area}});
    json.choose("placement", image.isCentered, {{"top_left", false}, {"center", true}});
    json.choose("rounding", image.roundsToNearest, {{"down", false}, {"nearest", true}});
    json.choose("channels", image.swapRedBlue, {{"bgr", false}, {"rgb", true}});
    json.get("default_width", image.defaultWidth);
    json.get("default_height", image.defaultHeight);
    json.get("size_multiple", image.sizeMultiple);
    json.get("crop_fraction", image.cropFraction);
    json.get("pad", image.padValue);
    json.get("mean", image.mean);
    json.get("deviation", image.scale);
    for (double& scale : image.scale)
    {
        if (scale == 0)
            fail(ErrorCode::InvalidArgument, "'image.deviation' must not be zero");
        scale = 1 / scale;
    }
    return image;
}

HeadField readField(Object& json)
{
    HeadField field;
    int count = 0;
    json.get("outputs", field.outputs);
    json.get("first", field.first);
    json.get("end", field.end);
    json.get("count", count);
    constexpr int mostColumns = 1 << 24;
    if (count < 0 || count > mostColumns || field.first > mostColumns || (count > 0 && field.end != 0))
        fail(ErrorCode::InvalidArgument, "a field has either an 'end' or a positive 'count'");
    field.end = count > 0 ? field.first + count : field.end;
    return field;
}

void readActivation(Object& json, Activation& activation)
{
    json.choose("activation", activation,
                {{"none", Activation::None}, {"sigmoid", Activation::Sigmoid}, {"softmax", Activation::Softmax}});
}

Task readDetection(Object& json)
{
    DetectionOptions options;
    DetectionHead& head = options.head;
    json.choose("layout", head.hasAnchorsLast, {{"anchors_first", false}, {"anchors_last", true}});
    json.choose("box_format", head.boxFormat,
                {{"grid", BoxFormat::Grid},
                 {"cell_offsets", BoxFormat::CellOffsets},
                 {"center_size", BoxFormat::CenterAndSize},
                 {"corners", BoxFormat::Corners}});
    json.get("normalized", head.isNormalized);
    json.get("strides", head.strides);
    json.get("anchors_per_cell", head.anchorsPerCell);
    head.box = json.member("box", readField);
    head.classes = json.member("classes", readField);
    for (const auto& [key, field] :
         {std::pair("class_id", &head.classId), std::pair("objectness", &head.objectness),
          std::pair("keypoints", &head.keypoints), std::pair("mask_weights", &head.maskWeights)})
        if (json.has(key))
            *field = json.member(key, readField);
    readActivation(json, head.activation);
    json.choose("background", head.endsWithBackground, {{"none", false}, {"last", true}});
    json.choose("score", head.geometricMeanScore, {{"product", false}, {"geometric_mean", true}});
    json.get("keypoint_columns", head.keypointColumns);
    json.get("score_threshold", options.scoreThreshold);
    json.get("nms_threshold", options.nmsThreshold);
    json.get("class_agnostic", options.isClassAgnostic);
    json.get("max_detections", options.maxDetections);
    return options;
}

Task readClassification(Object& json)
{
    ClassificationOptions options;
    json.get("count", options.count);
    return options;
}

Task readSegmentation(Object& json)
{
    SegmentationOptions options;
    readActivation(json, options.activation);
    if (json.has("probability_of"))
        json.get("probability_of", options.probabilityOf.emplace());
    return options;
}

std::vector<std::string> readLabels(Object& json)
{
    std::vector<std::string> labels;
    if (!json.isText("labels"))
        return json.get("labels", labels), labels;
    std::string file;
    json.choose<std::string>("labels", file, {{"coco", "labels/coco.json"}, {"coco91", "labels/coco91.json"}});
    return Json::parse(presetFiles().at(file));
}

Preset readPreset(Object& json)
{
    Preset preset{{}, {}, json.member("image", readImage), {}, readLabels(json)};
    int tasks = 0;
    for (const auto& [key, readTask] : {std::pair("detect", &readDetection), std::pair("classify", &readClassification),
                                        std::pair("segment", &readSegmentation)})
        if (json.has(key))
        {
            preset.task = json.member(key, readTask);
            ++tasks;
        }
    if (tasks != 1)
        fail(ErrorCode::InvalidArgument, "it needs just one of 'detect', 'classify' and 'segment'");
    return preset;
}

} // namespace

Preset parsePreset(const std::string& name, const std::string& json)
{
    Preset preset = withSubject(fmt::format("the preset '{}'", name), [&] {
        try
        {
            return Object::read(Json::parse(json), "", readPreset);
        }
        catch (const Json::exception& error)
        {
            fail(ErrorCode::InvalidArgument, "it is not JSON: {}", error.what());
        }
    });
    preset.name = name;
    preset.json = json;
    return preset;
}

Preset findPreset(const std::string& nameOrPath)
{
    if (nameOrPath.find_first_of("./") != std::string::npos)
    {
        const auto read = [&] { return readFile(nameOrPath); };
        return parsePreset(
            std::filesystem::path(nameOrPath).filename(),
            std::string(asText(withSubject(fmt::format("cannot read the preset '{}'", nameOrPath), read))));
    }
    if (const auto file = presetFiles().find(nameOrPath + ".json"); file != presetFiles().end())
        return parsePreset(nameOrPath, std::string(file->second));

    std::vector<std::string_view> known;
    for (const auto& [fileName, text] : presetFiles())
        if (fileName.find('/') == std::string_view::npos)
            known.push_back(fileName.substr(0, fileName.rfind('.')));
    fail(ErrorCode::InvalidArgument, "there is no preset '{}'; give a .json file, or one of {}", nameOrPath,
         fmt::join(known, ", "));
}

Preset presetOf(const Model& model)
{
    if (model.package() == nullptr || model.package()->presetJson.empty())
        fail(ErrorCode::InvalidArgument, "the model's file holds no preset; name one");
    return parsePreset(model.package()->presetName, model.package()->presetJson);
}

std::vector<std::string> labelsFor(const Model& model, const Preset& preset)
{
    if (std::vector<std::string> own = vision::classNamesIn(model.info()); !own.empty())
        return own;
    const auto* detection = std::get_if<DetectionOptions>(&preset.task);
    const auto classes =
        detection != nullptr ? vision::declaredClassCount(detection->head, model.info()) : std::nullopt;
    return !classes || *classes == static_cast<int64_t>(preset.labels.size()) ? preset.labels
                                                                              : std::vector<std::string>();
}

} // namespace xmclrt
