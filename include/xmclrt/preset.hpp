#pragma once

#include "xmclrt/image.hpp"

#include <string>
#include <variant>
#include <vector>

namespace xmclrt {

class Model;

/// A run of columns in a model's outputs, which have a row for each anchor.
struct HeadField
{
    /// The outputs whose rows, one after another, make up the field. Empty means the model's first output.
    std::vector<std::string> outputs;
    /// A negative one counts from the end, and so does an `end` of zero.
    int first = 0;
    int end = 0;
};

enum class BoxFormat
{
    /// A position is (cell + value) * stride, and a size is exp(value) * stride.
    Grid,
    /// A position is the middle of the cell plus the value, and a size is the value.
    CellOffsets,
    CenterAndSize,
    Corners
};

/// What turns a model's numbers into probabilities.
enum class Activation
{
    None,
    Sigmoid,
    Softmax
};

struct DetectionHead
{
    /// The outputs are 1 x columns x anchors, and not 1 x anchors x columns.
    bool hasAnchorsLast = false;
    BoxFormat boxFormat = BoxFormat::Grid;
    /// Positions and sizes are fractions of the input's size.
    bool isNormalized = false;
    /// Of the grids. For a format without cells, they only serve to check the number of anchors.
    std::vector<int> strides;
    std::vector<int> anchorsPerCell;

    HeadField box;
    HeadField classes;
    Activation activation = Activation::None;
    /// The last class stands for no object.
    bool endsWithBackground = false;
    /// If set, `classes` is the one score of this class.
    std::optional<HeadField> classId;
    std::optional<HeadField> objectness;
    /// The score is the square root of objectness times the best class, not the product itself.
    bool geometricMeanScore = false;
    std::optional<HeadField> keypoints;
    /// For each: x, y and, with 3, a score.
    int keypointColumns = 2;
    /// The weights of the prototype masks, which are the model's second output.
    std::optional<HeadField> maskWeights;
};

struct DetectionOptions
{
    DetectionHead head;
    /// A box is a candidate if its score is above this.
    float scoreThreshold = 0;
    /// A box is dropped if its intersection over union with a better one that was kept is above this.
    float nmsThreshold = 1;
    /// A box then falls to one of any class.
    bool isClassAgnostic = false;
    /// Zero means no limit.
    int maxDetections = 0;
};

struct ClassificationOptions
{
    /// How many of the best classes to return.
    int count = 1;
};

struct SegmentationOptions
{
    Activation activation = Activation::None;
    /// If set, the result is the probability of this class, and not each pixel's best class.
    std::optional<int> probabilityOf;
};

/// What a graph makes of its model's outputs on the device. xmclrt/tasks.hpp reads the results.
using Task = std::variant<std::monostate, DetectionOptions, ClassificationOptions, SegmentationOptions>;

/// How to feed one family of models and read its answers.
struct Preset
{
    std::string name;
    /// All of it, as docs/presets.md describes.
    std::string json;
    ImageOptions image;
    Task task;
    /// By class id. May be empty.
    std::vector<std::string> labels;
};

/// A built-in preset, or a JSON file. The error for an unknown name lists the known ones.
Preset findPreset(const std::string& nameOrPath);
Preset parsePreset(const std::string& name, const std::string& json);

/// The preset that a model's .xmcl file holds. Throws if there is none.
Preset presetOf(const Model& model);

/// The names of the classes: those in the model's metadata, or else the preset's unless their number differs.
std::vector<std::string> labelsFor(const Model& model, const Preset& preset);

} // namespace xmclrt
