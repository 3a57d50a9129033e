#include "vision/heads.hpp"
#include "vision/misfit.hpp"

namespace xmclrt::vision {

using namespace ir;

namespace {

/// A model may take its channels first and give them last, so the map is found by its having the input's proportions.
Value withClassesLast(Builder& builder, Value scores, const ModelOutputs& outputs)
{
    const Shape shape = builder.shapeOf(scores);
    const auto isMap = [&](int64_t rows, int64_t columns) {
        const double stretch = static_cast<double>(rows * outputs.inputSize.width) /
                               static_cast<double>(columns * outputs.inputSize.height);
        return stretch > 0.5 && stretch < 2;
    };
    const bool mayBeLast = isMap(shape[1], shape[2]);
    const bool mayBeFirst = shape.size() == 4 && isMap(shape[2], shape[3]);
    if (!mayBeLast && !mayBeFirst)
        failToFit(outputs.model, "it reads a map with about the input's proportions from the first output");
    if (shape.size() == 3)
        return builder.reshape(scores, {1, shape[1], shape[2], 1});
    if (mayBeLast && mayBeFirst)
        return channelsLast(builder, outputs.model.inputs[0], scores);
    return mayBeLast ? scores : builder.transpose(scores, {0, 2, 3, 1});
}

} // namespace

Value activate(Builder& builder, Activation activation, Value value)
{
    if (activation == Activation::Softmax)
        return builder.softmax(value, builder.typeOf(value).rank() - 1);
    return activation == Activation::Sigmoid ? builder.elementwise(Op::Sigmoid, {value}) : value;
}

std::vector<Value> addHead(Builder& builder, const SegmentationOptions& options, const ModelOutputs& outputs)
{
    constexpr int64_t mostClasses = 1 << 16;
    builder.setName("scores");
    Value scores = outputs.values[0];
    Shape shape = builder.shapeOf(scores);
    if (shape.size() < 3 || shape.size() > 4 || shape[0] != 1 || elementCount(shape) == 0 ||
        !isFloat(builder.typeOf(scores).dtype))
        failToFit(outputs.model, "it reads a map of scores for each class from the first output");
    scores = withClassesLast(builder, builder.cast(scores, DType::F32), outputs);
    const int64_t classes = builder.shapeOf(scores)[3];
    if (classes > mostClasses)
        failToFit(outputs.model, fmt::format("it reads at most {} classes", mostClasses));

    // One map is that of class 1 against class 0, for which a softmax is a sigmoid.
    const Activation activation =
        classes == 1 && options.activation == Activation::Softmax ? Activation::Sigmoid : options.activation;
    if (!options.probabilityOf)
        return {classes == 1 ? activate(builder, activation, scores) : scores};
    const int wanted = *options.probabilityOf;
    if (wanted < 0 || wanted >= std::max<int64_t>(classes, 2))
        fail(ErrorCode::InvalidArgument, "the model has {} classes, and so no class {}", std::max<int64_t>(classes, 2),
             wanted);
    const Value probabilities = activate(builder, activation, scores);
    if (classes > 1)
        return {builder.slice(probabilities, 3, wanted, 1)};
    return {wanted == 1 ? probabilities : builder.elementwise(Op::Sub, {builder.scalar(1, DType::F32), probabilities})};
}

} // namespace xmclrt::vision
