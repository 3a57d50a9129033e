#include "vision/detection.hpp"

#include "ir/addressing.hpp"
#include "vision/misfit.hpp"

#include <algorithm>

namespace xmclrt::vision {
namespace {

using namespace ir;

/// A record is left, top, right, bottom, score, class, and then the keypoints.
constexpr int64_t keypointsInRecord = 6;

std::vector<std::size_t> outputIndices(const HeadField& field, const ModelInfo& model)
{
    if (field.outputs.empty() && model.outputs.size() != 1)
        failToFit(model, "it reads a model with one output");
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

class GridDecoder
{
public:
    GridDecoder(Builder& builder, const GridHead& head, const ModelInfo& model, const std::vector<Value>& outputs,
                const ImageSize& inputSize)
        : builder_(builder), model_(model), outputs_(outputs)
    {
        for (const int stride : head.strides)
            for (int64_t y = 0; y < divideUp(inputSize.height, stride); ++y)
                for (int64_t x = 0; x < divideUp(inputSize.width, stride); ++x)
                {
                    cells_.insert(cells_.end(), {static_cast<double>(x), static_cast<double>(y)});
                    strides_.push_back(stride);
                }
    }

    int64_t anchors() const { return static_cast<int64_t>(strides_.size()); }

    /// The field as a matrix with a row for each anchor.
    Value read(const HeadField& field)
    {
        std::vector<Value> levels;
        int64_t rows = 0;
        for (const std::size_t index : outputIndices(field, model_))
        {
            const Shape& shape = builder_.shapeOf(outputs_[index]);
            const int64_t end = field.first + std::max(field.count, 1);
            if (shape.size() != 3 || shape[0] != 1 || shape[2] < end)
                failToFit(model_, fmt::format("it reads '{}' as 1 x anchors x at least {} columns",
                                              model_.outputs[index].name, end));
            const Value matrix = builder_.reshape(builder_.cast(outputs_[index], DType::F32), {shape[1], shape[2]});
            levels.push_back(
                builder_.slice(matrix, 1, field.first, field.count < 0 ? shape[2] - field.first : field.count));
            rows += shape[1];
        }
        if (rows != anchors())
            failToFit(model_, fmt::format("its grids have {} anchors at this input size, not {}", anchors(), rows));
        return builder_.concat(levels, 0);
    }

    /// Pairs of x and y, as anchors x pairs x 2, in the input's pixels. With `endsWithSize`, the second pair is a size.
    Value decode(const HeadField& field, bool endsWithSize)
    {
        const Value pairs = builder_.reshape(read(field), {anchors(), field.count / 2, 2});
        Value inCells = builder_.elementwise(
            Op::Add, {pairs, builder_.constant(HostTensor::fromReals({DType::F32, {anchors(), 1, 2}}, cells_))});
        if (endsWithSize)
        {
            const Value isSize = builder_.constant(HostTensor::fromIntegers({DType::Bool, {2, 1}}, {0, 1}));
            inCells = builder_.elementwise(Op::Select, {isSize, builder_.elementwise(Op::Exp, {pairs}), inCells});
        }
        return builder_.elementwise(
            Op::Mul, {inCells, builder_.constant(HostTensor::fromReals({DType::F32, {anchors(), 1, 1}}, strides_))});
    }

private:
    Builder& builder_;
    const ModelInfo& model_;
    const std::vector<Value>& outputs_;
    std::vector<double> cells_;
    std::vector<double> strides_;
};

} // namespace

void checkDetectionOptions(const DetectionOptions& options, const ModelInfo& model)
{
    for (const float threshold : {options.scoreThreshold, options.nmsThreshold})
        if (!(threshold >= 0 && threshold <= 1))
            fail(ErrorCode::InvalidArgument, "the score and NMS thresholds must be from 0 to 1, not {}", threshold);
    const GridHead& head = options.head;
    if (head.strides.empty() || *std::min_element(head.strides.begin(), head.strides.end()) < 1 ||
        head.box.count != 4 || head.objectness.count != 1 || head.classes.count == 0 || head.keypoints.count < 0 ||
        head.keypoints.count % 2 != 0)
        fail(ErrorCode::InvalidArgument, "a detector's head needs positive strides, 4 box columns, 1 of objectness, "
                                         "classes, and keypoints in pairs; start from a preset");
    for (const HeadField* field : {&head.box, &head.objectness, &head.classes, &head.keypoints})
        if (field->count != 0)
            outputIndices(*field, model);
}

Value addDetectionHead(Builder& builder, const DetectionOptions& options, const ModelInfo& model,
                       const std::vector<Value>& outputs, const ImageSize& inputSize)
{
    const GridHead& head = options.head;
    GridDecoder decoder(builder, head, model, outputs, inputSize);
    builder.setName("decode");
    const Value classScores = decoder.read(head.classes);
    Value scores = builder.elementwise(
        Op::Mul, {builder.reduce(classScores, {Reduce::Kind::Max, {1}}), decoder.read(head.objectness)});
    if (head.geometricMeanScore)
        scores = builder.elementwise(Op::Sqrt, {scores});
    const Value thresholds =
        builder.constant(HostTensor::fromReals({DType::F32, {2}}, {options.scoreThreshold, options.nmsThreshold}));

    Opaque suppress;
    suppress.sources = {"vision/best_of_group.cl", "vision/greedy_suppression.cl", "vision/suppress.cl"};
    suppress.inputNames = {"scores", "class_scores", "boxes", "thresholds"};
    std::vector<Value> inputs{scores, classScores, decoder.decode(head.box, true), thresholds};
    if (head.keypoints.count > 0)
    {
        suppress.inputNames.emplace_back("keypoints");
        inputs.push_back(decoder.decode(head.keypoints, false));
    }
    const int64_t recordSize = keypointsInRecord + head.keypoints.count;
    suppress.constants = {{"CLASSES", builder.shapeOf(classScores)[1]},
                          {"KEYPOINTS", head.keypoints.count / 2},
                          {"RECORD_SIZE", recordSize}};
    suppress.sizes = {{"ANCHORS", decoder.anchors()}};

    // Every anchor may survive. The kernel keeps its candidates, two words each, in the rows after the records.
    builder.setName("suppress");
    const int64_t rows = 1 + decoder.anchors() + divideUp(2 * decoder.anchors(), recordSize);
    return builder.add(std::move(suppress), std::move(inputs), {DType::F32, {rows, recordSize}});
}

Detection readDetection(const float* record, std::size_t recordSize, const Placement& placement, const Frame& frame)
{
    const auto width = static_cast<float>(frame.width);
    const auto height = static_cast<float>(frame.height);
    const auto inFrame = [&](const float* point) {
        return Point{(point[0] - static_cast<float>(placement.left)) * width / static_cast<float>(placement.size.width),
                     (point[1] - static_cast<float>(placement.top)) * height /
                         static_cast<float>(placement.size.height)};
    };
    const auto clipped = [&](Point point) {
        return Point{std::clamp(point.x, 0.0F, width), std::clamp(point.y, 0.0F, height)};
    };

    const Point first = clipped(inFrame(record));
    const Point last = clipped(inFrame(record + 2));
    Detection detection{first.x, first.y, last.x - first.x, last.y - first.y, record[4], static_cast<int>(record[5]),
                        {}};
    for (std::size_t i = keypointsInRecord; i < recordSize; i += 2)
        detection.keypoints.push_back(inFrame(record + i));
    return detection;
}

} // namespace xmclrt::vision
