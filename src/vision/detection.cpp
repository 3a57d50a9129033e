#include "ir/addressing.hpp"
#include "vision/heads.hpp"
#include "vision/metadata.hpp"
#include "vision/misfit.hpp"
#include "xmclrt/tasks.hpp"

#include <algorithm>

namespace xmclrt::vision {
namespace {

using namespace ir;

std::vector<std::size_t> outputIndices(const HeadField& field, const ModelInfo& model)
{
    std::vector<std::size_t> indices;
    for (const std::string& name : field.outputs)
    {
        const auto output = std::find_if(model.outputs.begin(), model.outputs.end(),
                                         [&](const TensorInfo& info) { return info.name == name; });
        if (output == model.outputs.end())
            failToFit(model, fmt::format("it reads an output named '{}'", name));
        indices.push_back(output - model.outputs.begin());
    }
    return indices.empty() ? std::vector<std::size_t>{0} : indices;
}

/// The first column and the end, either of which may lie outside the row.
std::pair<int64_t, int64_t> columnsOf(const HeadField& field, int64_t rowLength)
{
    return {field.first < 0 ? rowLength + field.first : field.first,
            field.end <= 0 ? rowLength + field.end : field.end};
}

/// Keypoints that end a row take as many columns as the model says.
DetectionHead fitted(DetectionHead head, const ModelInfo& model)
{
    const auto shape = keypointShapeIn(model);
    if (shape && head.keypoints && head.keypoints->first < 0 && head.keypoints->first == head.classes.end)
    {
        head.classes.end = head.keypoints->first = -shape->first * shape->second;
        head.keypointColumns = shape->second;
    }
    return head;
}

bool hasCells(BoxFormat format)
{
    return format == BoxFormat::Grid || format == BoxFormat::CellOffsets;
}

/// Reads fields as 1 x anchors x columns, with positions and sizes in the input's pixels.
class Decoder
{
public:
    Decoder(Builder& builder, const DetectionHead& head, const ModelOutputs& outputs)
        : builder_(builder), head_(head), outputs_(outputs), anchors_(builder.shapeOf(concatenated(head.box))[1])
    {
        checkAnchorCount();
    }

    int64_t anchors() const { return anchors_; }

    /// The field must have a multiple of `columns` or, if they are to be the whole of it, just so many.
    Value read(const HeadField& field, int64_t columns = 1, bool isWhole = false)
    {
        const Value value = concatenated(field);
        const Shape& shape = builder_.shapeOf(value);
        if (shape[1] != anchors_ || shape[2] % columns != 0 || (isWhole && shape[2] != columns))
            failToFit(outputs_.model,
                      fmt::format("it reads {} anchors of {}{} columns where there are {} of {}", anchors_,
                                  isWhole ? "" : "a multiple of ", columns, shape[1], shape[2]));
        return value;
    }

    Value boxes() { return decode(read(head_.box, 4, true), {X, Y, Width, Height}); }

    Value keypoints()
    {
        const std::vector<Meaning> point{X, Y, Other};
        return decode(read(*head_.keypoints, head_.keypointColumns),
                      {point.begin(), point.begin() + head_.keypointColumns});
    }

private:
    enum Meaning
    {
        X,
        Y,
        Width,
        Height,
        Other
    };

    Value concatenated(const HeadField& field)
    {
        std::vector<Value> levels;
        for (const std::size_t index : outputIndices(field, outputs_.model))
        {
            Value rows = builder_.cast(outputs_.values[index], DType::F32);
            const bool isMatrix = builder_.typeOf(rows).rank() == 3 && builder_.shapeOf(rows)[0] == 1;
            if (isMatrix && head_.hasAnchorsLast)
                rows = builder_.transpose(rows, {0, 2, 1});
            const int64_t length = isMatrix ? builder_.shapeOf(rows)[2] : 0;
            const auto [first, end] = columnsOf(field, length);
            if (first < 0 || end <= first || end > length || builder_.shapeOf(rows)[1] == 0)
                failToFit(outputs_.model,
                          fmt::format("it reads '{}' as {}, with more columns", outputs_.model.outputs[index].name,
                                      head_.hasAnchorsLast ? "1 x columns x anchors" : "1 x anchors x columns"));
            levels.push_back(builder_.slice(rows, 2, first, end - first));
        }
        return builder_.concat(levels, 1);
    }

    int64_t cellsOf(int64_t stride) const
    {
        return divideUp(outputs_.inputSize.height, stride) * divideUp(outputs_.inputSize.width, stride);
    }

    int64_t anchorsPerCell(std::size_t level) const
    {
        return head_.anchorsPerCell.empty() ? 1 : head_.anchorsPerCell[level];
    }

    void checkAnchorCount() const
    {
        if (head_.strides.empty())
            return;
        int64_t expected = 0;
        for (std::size_t level = 0; level < head_.strides.size(); ++level)
            expected += cellsOf(head_.strides[level]) * anchorsPerCell(level);
        // A model that decodes its own boxes may have a finer and a coarser grid too.
        const int64_t finer = cellsOf(divideUp(head_.strides.front(), 2)) * anchorsPerCell(0);
        const int64_t coarser = cellsOf(int64_t{2} * head_.strides.back()) * anchorsPerCell(0);
        const int64_t extra = anchors_ - expected;
        if (extra != 0 &&
            (hasCells(head_.boxFormat) || (extra != finer && extra != coarser && extra != finer + coarser)))
            failToFit(outputs_.model,
                      fmt::format("its grids have {} anchors at this input size, not {}", expected, anchors_));
    }

    /// 1 x anchors x 1 x meanings, or with one anchor if the format has no cells. `number` takes a meaning, the
    /// position of the cell along its axis, and the stride.
    template <typename Number>
    Value table(const std::vector<Meaning>& meanings, Number number)
    {
        std::vector<double> values;
        const auto addCell = [&](int64_t x, int64_t y, int stride, int64_t anchors) {
            for (int64_t anchor = 0; anchor < anchors; ++anchor)
                for (const Meaning meaning : meanings)
                    values.push_back(number(meaning, static_cast<double>(meaning == X ? x : y), stride));
        };
        if (!hasCells(head_.boxFormat))
            addCell(0, 0, 1, 1);
        for (std::size_t level = 0; hasCells(head_.boxFormat) && level < head_.strides.size(); ++level)
            for (int64_t y = 0, stride = head_.strides[level]; y * stride < outputs_.inputSize.height; ++y)
                for (int64_t x = 0; x * stride < outputs_.inputSize.width; ++x)
                    addCell(x, y, head_.strides[level], anchorsPerCell(level));
        const auto columns = static_cast<int64_t>(meanings.size());
        return builder_.constant(HostTensor::fromReals(
            {DType::F32, {1, static_cast<int64_t>(values.size()) / columns, 1, columns}}, values));
    }

    /// The meanings repeat along the field.
    Value decode(Value field, const std::vector<Meaning>& meanings)
    {
        const Shape shape = builder_.shapeOf(field);
        const auto period = static_cast<int64_t>(meanings.size());
        Value value = builder_.reshape(field, {1, anchors_, shape[2] / period, period});
        const auto apply = [&](Op op, auto number) {
            value = builder_.elementwise(op, {value, table(meanings, number)});
        };
        if (head_.isNormalized)
            apply(Op::Mul, [size = outputs_.inputSize](Meaning meaning, double, int) {
                return static_cast<double>(meaning == Other                   ? 1
                                           : meaning == X || meaning == Width ? size.width
                                                                              : size.height);
            });
        if (head_.boxFormat == BoxFormat::CellOffsets)
            apply(Op::Add,
                  [](Meaning meaning, double cell, int stride) { return meaning <= Y ? (cell + 0.5) * stride : 0; });
        if (head_.boxFormat == BoxFormat::Grid)
        {
            if (meanings.back() == Height)
            {
                const Value isSize = builder_.constant(HostTensor::fromIntegers({DType::Bool, {4}}, {0, 0, 1, 1}));
                value = builder_.elementwise(Op::Select, {isSize, builder_.elementwise(Op::Exp, {value}), value});
            }
            apply(Op::Add, [](Meaning meaning, double cell, int) { return meaning <= Y ? cell : 0; });
            apply(Op::Mul, [](Meaning meaning, double, int stride) { return meaning == Other ? 1 : stride; });
        }
        return builder_.reshape(value, shape);
    }

    Builder& builder_;
    const DetectionHead& head_;
    const ModelOutputs& outputs_;
    int64_t anchors_;
};

/// A probability for each class that is an object.
Value classScoresOf(Builder& builder, Decoder& decoder, const DetectionHead& head, const ModelInfo& model)
{
    const Value all = activate(builder, head.activation, decoder.read(head.classes, 1, head.classId.has_value()));
    const int64_t classes = builder.shapeOf(all)[2] - (head.endsWithBackground ? 1 : 0);
    const auto named = static_cast<int64_t>(classNamesIn(model).size());
    if (classes < 1 || (named > 0 && named != classes && !head.classId))
        failToFit(model, fmt::format("it would read {} classes, and the model names {}", classes, named));
    return builder.slice(all, 2, 0, classes);
}

Value prototypesOf(Builder& builder, const ModelOutputs& outputs, int64_t masks)
{
    const Shape shape = outputs.values.size() > 1 ? builder.shapeOf(outputs.values[1]) : Shape();
    if (shape.size() != 4 || shape[0] != 1 || shape[channelAxisOf(outputs.model.inputs[0])] != masks)
        failToFit(outputs.model, fmt::format("it reads {} prototype masks from the second output", masks));
    return channelsLast(builder, outputs.model.inputs[0], builder.cast(outputs.values[1], DType::F32));
}

} // namespace

void checkDetectionOptions(const DetectionOptions& options, const ModelInfo& model)
{
    for (const float threshold : {options.scoreThreshold, options.nmsThreshold})
        if (!(threshold >= 0 && threshold <= 1))
            fail(ErrorCode::InvalidArgument, "the score and NMS thresholds must be from 0 to 1, not {}", threshold);
    if (options.maxDetections < 0)
        fail(ErrorCode::InvalidArgument, "the most detections must not be negative, but is {}", options.maxDetections);

    const DetectionHead& head = options.head;
    const auto arePositive = [](const std::vector<int>& numbers) {
        return std::all_of(numbers.begin(), numbers.end(), [](int number) { return number > 0; });
    };
    if (!arePositive(head.strides) || !arePositive(head.anchorsPerCell) ||
        (hasCells(head.boxFormat) && head.strides.empty()) ||
        (!head.anchorsPerCell.empty() && head.anchorsPerCell.size() != head.strides.size()))
        fail(ErrorCode::InvalidArgument,
             "a detector's grids need positive strides, and anchors per cell for each or none");
    if (head.keypointColumns != 2 && head.keypointColumns != 3)
        fail(ErrorCode::InvalidArgument, "a keypoint has 2 or 3 columns, not {}", head.keypointColumns);
    for (const std::optional<HeadField>& field : {std::optional(head.box), std::optional(head.classes), head.classId,
                                                  head.objectness, head.keypoints, head.maskWeights})
        if (field)
            outputIndices(*field, model);
}

std::optional<int64_t> declaredClassCount(const DetectionHead& preset, const ModelInfo& model)
{
    const DetectionHead head = fitted(preset, model);
    const Shape& shape = model.outputs[outputIndices(head.classes, model)[0]].type.shape;
    if (head.classId || shape.size() != 3 || shape[head.hasAnchorsLast ? 1 : 2] < 0)
        return std::nullopt;
    const auto [first, end] = columnsOf(head.classes, shape[head.hasAnchorsLast ? 1 : 2]);
    return end - first - (head.endsWithBackground ? 1 : 0);
}

std::vector<Value> addHead(Builder& builder, const DetectionOptions& options, const ModelOutputs& outputs)
{
    builder.setName("decode");
    const DetectionHead head = fitted(options.head, outputs.model);
    Decoder decoder(builder, head, outputs);
    const Value classScores = classScoresOf(builder, decoder, head, outputs.model);
    Value scores = builder.reduce(classScores, {Reduce::Kind::Max, {2}});
    if (head.objectness)
        scores = builder.elementwise(Op::Mul, {scores, decoder.read(*head.objectness, 1, true)});
    if (head.geometricMeanScore)
        scores = builder.elementwise(Op::Sqrt, {scores});

    Opaque suppress;
    std::vector<Value> inputs;
    const auto give = [&](const char* name, Value value) {
        suppress.inputNames.emplace_back(name);
        return builder.shapeOf(inputs.emplace_back(value)).back();
    };
    give("scores", scores);
    give("boxes", decoder.boxes());
    give("regions", outputs.region);
    give("thresholds",
         builder.constant(HostTensor::fromReals({DType::F32, {2}}, {options.scoreThreshold, options.nmsThreshold})));
    const int64_t classes = give("classes", head.classId ? decoder.read(*head.classId, 1, true) : classScores);
    const int64_t keypoints = head.keypoints ? give("keypoints", decoder.keypoints()) / head.keypointColumns : 0;
    const int64_t masks = head.maskWeights ? give("mask_weights", decoder.read(*head.maskWeights)) : 0;

    // Unless there is a limit, every anchor may survive. The candidates take two words each.
    const int64_t columns = detection_table::FirstKeypoint + keypoints * detection_table::keypointColumns + masks;
    const int64_t limit =
        options.maxDetections > 0 ? std::min<int64_t>(options.maxDetections, decoder.anchors()) : decoder.anchors();
    const int64_t rows = 1 + limit + divideUp(2 * decoder.anchors(), columns);
    suppress.sources = {"vision/region.cl", "vision/best_of_group.cl", "vision/greedy_suppression.cl",
                        "vision/suppress.cl"};
    suppress.constants = {{"CLASS_COUNT", classes},
                          {"CLASSES_ARE_IDS", head.classId.has_value()},
                          {"IS_CLASS_AGNOSTIC", options.isClassAgnostic},
                          {"BOXES_ARE_CORNERS", head.boxFormat == BoxFormat::Corners},
                          {"KEYPOINT_COUNT", keypoints},
                          {"KEYPOINT_COLUMNS", head.keypointColumns},
                          {"MASK_COUNT", masks},
                          {"TABLE_COLUMNS", columns}};
    suppress.sizes = {{"ANCHORS", decoder.anchors()}, {"LIMIT", limit}, {"TABLE_ROWS", rows}};
    suppress.takesItems = true;
    builder.setName("suppress");
    std::vector<Value> results{builder.add(std::move(suppress), std::move(inputs), {DType::F32, {1, rows, columns}})};
    if (masks > 0)
        results.push_back(prototypesOf(builder, outputs, masks));
    return results;
}

} // namespace xmclrt::vision
