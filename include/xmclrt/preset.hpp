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
    /// The outputs whose rows, one after another, make up the field. Empty means the model's only output.
    std::vector<std::string> outputs;
    int first = 0;
    /// -1 takes all the remaining columns; 0 means that the head has no such field.
    int count = 0;
};

/// A head with one anchor for each cell of several grids. A position is (cell + value) * stride, and a size is
/// exp(value) * stride.
struct GridHead
{
    std::vector<int> strides;
    /// Centre x, centre y, width and height.
    HeadField box;
    HeadField objectness;
    HeadField classes;
    /// Pairs of x and y.
    HeadField keypoints;
    /// The score is the square root of objectness times the best class, not the product itself.
    bool geometricMeanScore = false;
};

struct DetectionOptions
{
    GridHead head;
    /// A box is kept if its score is above this.
    float scoreThreshold = 0;
    /// A box is dropped if its intersection over union with a better one of its class is above this.
    float nmsThreshold = 0;
};

struct ClassificationOptions
{
    /// How many of the best classes to return.
    int count = 1;
};

/// How to feed one family of models and read its answers.
struct Preset
{
    std::string name;
    ImageOptions image;
    std::variant<DetectionOptions, ClassificationOptions> task;
    /// By class id. May be empty.
    std::vector<std::string> labels;
};

/// A built-in preset. The error for an unknown name lists the known ones.
Preset findPreset(const std::string& name);

/// The preset that a model's .xmcl file holds. Throws if there is none.
Preset presetOf(const Model& model);

} // namespace xmclrt
