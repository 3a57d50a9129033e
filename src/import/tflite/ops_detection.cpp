// Suppression of overlapping boxes: on its own, and as the last node of SSD and EfficientDet, which also decodes them.
#include "import/formulas.hpp"
#include "import/positions.hpp"
#include "import/suppression.hpp"
#include "import/tflite/operators.hpp"
#include "import/zeros.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace xmclrt::import::tflite {
namespace {

using ir::Op;
using Kind = ir::Reduce::Kind;

constexpr int64_t boxCoordinates = 4;

struct Settings
{
    int64_t classes = 0;
    int64_t maxDetections = 0;
    /// Suppresses within each class. Otherwise an anchor has only its best class, and all compete.
    bool byClass = false;
    int64_t maxInClass = 0;
    float lowestScore = 0;
    double mostOverlap = 0;
    /// Of y, x, height and width.
    std::vector<double> scales;
};

Settings readSettings(const Node& node)
{
    std::map<std::string, double> unread = node.customNumbers();
    const auto number = [&](const std::string& name, std::optional<double> fallback = std::nullopt) {
        if (const auto entry = unread.extract(name))
            return entry.mapped();
        if (!fallback)
            fail(ErrorCode::BadModel, "'{}' is missing", name);
        return *fallback;
    };
    const auto count = [&](const std::string& name, std::optional<double> fallback = std::nullopt) {
        const double value = number(name, fallback);
        if (std::isnan(value) || value < 1 || value > INT32_MAX)
            fail(ErrorCode::BadModel, "'{}' cannot be {}", name, value);
        return static_cast<int64_t>(value);
    };

    Settings settings{count("num_classes"),
                      count("max_detections"),
                      number("use_regular_nms", 0) != 0,
                      count("detections_per_class", 100),
                      static_cast<float>(number("nms_score_threshold")),
                      number("nms_iou_threshold"),
                      {number("y_scale"), number("x_scale"), number("h_scale"), number("w_scale")}};
    if (count("max_classes_per_detection") != 1)
        fail(ErrorCode::Unsupported, "more than one class for a detection is not supported");
    if (!unread.empty())
        fail(ErrorCode::Unsupported, "the option '{}' is not supported", unread.begin()->first);
    return settings;
}

/// Takes and gives a row for each anchor. The result is top, left, bottom, right.
Expr decodeCorners(const Expr& encodings, const Expr& anchors, const Settings& settings)
{
    const HostTensor scales = HostTensor::fromReals({DType::F32, {boxCoordinates}}, settings.scales);
    const Expr offsets =
        encodings.slice(1, 0, boxCoordinates) / encodings.sibling(encodings.builder().constant(scales));
    const Expr anchorSize = anchors.slice(1, 2, 2);
    const Expr centre = offsets.slice(1, 0, 2) * anchorSize + anchors.slice(1, 0, 2);
    const Expr halfSize = offsets.slice(1, 2, 2).apply(Op::Exp) * anchorSize * 0.5;
    const Expr topLeft = centre - halfSize;
    return concat({topLeft, centre + halfSize}, 1);
}

/// Turns a test for "at least" into one for "more than". Devices may take the float just below zero for zero.
float justBelow(float threshold)
{
    return std::min(std::nextafter(threshold, -INFINITY), threshold - FLT_MIN);
}

/// Vectors, with the best detection first. Where there are too few, the last are not valid.
struct Survivors
{
    Expr isValid;
    Expr anchor;
    Expr score;
    /// The row of the scores that each is from.
    Expr contest;
};

/// Each row of `scores` has one for every anchor, and is suppressed on its own.
Survivors bestSurvivors(const Expr& corners, const Expr& scores, const Settings& settings)
{
    const int64_t contests = scores.shape()[0];
    const int64_t anchors = scores.shape()[1];
    const int64_t limit = std::min({anchors, settings.maxDetections, settings.byClass ? settings.maxInClass : anchors});
    // A score that equals the threshold passes.
    const Expr rows = suppressInEachClass(
        corners.reshape({1, anchors, boxCoordinates}), scores.reshape({1, contests, anchors}),
        {scores.scalar(settings.mostOverlap), scores.scalar(justBelow(settings.lowestScore)), limit});

    const Expr isValid = countUpTo(scores.builder(), limit) < rows.slice(1, 0, 1);
    const Expr anchor = select(isValid, rows.slice(1, 1, limit), rows.scalar(0));
    const Expr score = scores.gatherElements(anchor, 1);
    const Shape list{contests * limit};
    const Expr order = select(isValid, score, score.scalar(-INFINITY))
                           .reshape(list)
                           .topK(0, std::min(list[0], settings.maxDetections), true);
    return {isValid.reshape(list).gather(order, 0), anchor.reshape(list).gather(order, 0),
            score.reshape(list).gather(order, 0), order / static_cast<double>(limit)};
}

/// The only image of a batch, as a matrix with a row for each anchor.
Expr anchorRows(const Expr& x, int64_t anchors)
{
    requireRank(x, 3);
    if (x.shape()[0] != 1 || x.shape()[1] != anchors || anchors == 0 || x.dtype() != DType::F32)
        fail(ErrorCode::BadModel, "expected float32 rows for one image and {} anchors, not {} {}", anchors,
             toString(x.dtype()), toString(x.shape()));
    return x.reshape({anchors, x.shape()[2]});
}

Outputs detectionPostProcess(Node& node)
{
    const Settings settings = readSettings(node);
    const Expr anchors = node.input(2);
    requireRank(anchors, 2);
    const Expr corners = decodeCorners(anchorRows(node.input(0), anchors.shape()[0]), anchors, settings);
    const Expr allScores = anchorRows(node.input(1), anchors.shape()[0]);
    const int64_t backgrounds = allScores.shape()[1] - settings.classes;
    if (backgrounds != 0 && backgrounds != 1)
        fail(ErrorCode::BadModel, "{} scores do not fit {} classes", allScores.shape()[1], settings.classes);
    const Expr scores = allScores.slice(1, backgrounds, settings.classes).transpose({1, 0});

    const Survivors best = bestSurvivors(corners, settings.byClass ? scores : scores.reduce(Kind::Max, {0}), settings);
    const Expr classes = settings.byClass ? best.contest : scores.gather(best.anchor, 1).topK(0, 1, true);
    const int64_t count = best.anchor.shape()[0];
    const auto zeroFilled = [&](const Expr& values, int64_t width) {
        const Expr rows = values.cast(DType::F32).reshape({count, width});
        const Expr valid = select(best.isValid.reshape({count, 1}), rows, rows.scalar(0));
        return extendWithZeros(valid, 0, settings.maxDetections);
    };
    return std::vector{
        zeroFilled(corners.gather(best.anchor, 0), boxCoordinates).reshape({1, settings.maxDetections, boxCoordinates}),
        zeroFilled(classes, 1).reshape({1, settings.maxDetections}),
        zeroFilled(best.score, 1).reshape({1, settings.maxDetections}),
        best.isValid.cast(DType::F32).reduce(Kind::Sum, {0})};
}

/// Gives the anchors that survive, with their scores in the later version, and their number. Zeros fill the lists.
template <bool givesScores>
Outputs nonMaxSuppression(Node& node)
{
    const Expr scores = node.input(1).cast(DType::F32);
    requireRank(scores, 1);
    const int64_t anchors = scores.shape()[0];
    const Expr boxes = node.input(0).cast(DType::F32).reshape({1, anchors, boxCoordinates});
    const int64_t room = node.integer(2);
    requireExtents("max_output_size", {room}, 0);
    // A box falls at an overlap that equals the threshold.
    const Expr mostOverlap = scores.scalar(justBelow(static_cast<float>(node.number(3))));
    const Expr lowestScore = node.input(4).cast(DType::F32);
    if (givesScores && node.number(5) != 0)
        fail(ErrorCode::Unsupported, "soft suppression is not supported");

    const int64_t limit = std::min(room, anchors);
    const Expr row =
        limit == 0 ? filledWith(scores.builder(), {1, 1}, 0, DType::I32)
                   : suppressInEachClass(boxes, scores.reshape({1, 1, anchors}), {mostOverlap, lowestScore, limit});
    const Expr count = row.slice(1, 0, 1).reshape({});
    const Expr isValid = countUpTo(scores.builder(), limit) < count;
    const Expr chosen = select(isValid, row.slice(1, 1, limit).reshape({limit}), row.scalar(0));
    std::vector outputs{extendWithZeros(chosen, 0, room)};
    if (givesScores)
        outputs.push_back(extendWithZeros(select(isValid, scores.gather(chosen, 0), scores.scalar(0)), 0, room));
    outputs.push_back(count);
    return outputs;
}

} // namespace

OperatorTable detectionOperators()
{
    return {
        {"NON_MAX_SUPPRESSION_V4", {Works::AsInFile, nonMaxSuppression<false>}},
        {"NON_MAX_SUPPRESSION_V5", {Works::AsInFile, nonMaxSuppression<true>}},
        {"TFLite_Detection_PostProcess", {Works::AsInFile, detectionPostProcess}},
    };
}

} // namespace xmclrt::import::tflite
