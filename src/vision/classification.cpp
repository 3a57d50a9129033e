#include "vision/heads.hpp"
#include "vision/misfit.hpp"

#include <algorithm>

namespace xmclrt::vision {
namespace {

using namespace ir;

bool endsInSoftmax(const Builder& builder, Value value)
{
    const auto keepsValues = [](const Node& node) {
        return node.is<Reshape>() || node.is<View>() ||
               (node.is<Elementwise>() && node.as<Elementwise>()->op == Op::Cast);
    };
    while (keepsValues(builder.node(value)))
        value = builder.node(value).inputs[0];
    return builder.node(value).is<Softmax>();
}

} // namespace

std::vector<Value> addHead(Builder& builder, const ClassificationOptions& options, const ModelOutputs& outputs)
{
    const Shape& shape = builder.shapeOf(outputs.values[0]);
    const int64_t classes = elementCount(shape);
    if (outputs.values.size() != 1 || std::count(shape.begin(), shape.end(), classes) == 0 || classes == 0)
        failToFit(outputs.model, "it reads a model with one output, which has a score for each class");

    builder.setName("best classes");
    Value scores = builder.reshape(builder.cast(outputs.values[0], DType::F32), {1, classes});
    if (!endsInSoftmax(builder, scores))
        scores = builder.softmax(scores, 1);

    const int64_t count = std::min<int64_t>(options.count, classes);
    Opaque pick;
    pick.sources = {"vision/best_of_group.cl", "vision/best_classes.cl"};
    pick.inputNames = {"scores"};
    pick.constants = {{"CLASSES", classes}, {"COUNT", count}};
    pick.takesItems = true;
    return {builder.add(std::move(pick), {scores}, {DType::F32, {1, count, 2}})};
}

} // namespace xmclrt::vision
