// The primitives that operators become. test/oracle checks what they compute.
#include "helpers.hpp"

namespace xmclrt::test {
namespace {

using testing::ElementsAre;
using testing::FloatEq;

OnnxWriter withInput(const Shape& shape, int opset = 13)
{
    return OnnxWriter(opset).input("x", {DType::F32, shape}).output("y");
}

OnnxWriter withDigits(int opset = 13)
{
    return OnnxWriter(opset).initializer("x", floats({5}, {0, 1, 2, 3, 4})).output("y");
}

auto refusalOf(const OnnxWriter& model)
{
    return [model] { lower(model); };
}

ir::Resample::Axis tapsOf(const OnnxWriter& model)
{
    return std::get<ir::Resample>(resultOf(model).primitive).axes.at(0);
}

TEST(OnnxOperators, ArithmeticOnShapesFoldsAway)
{
    const ir::Graph graph = lower(withInput({2, 3, 4})
                                      .integers("first", {0})
                                      .integers("rest", {-1})
                                      .node("Shape", {"x"}, {"sizes"})
                                      .node("Gather", {"sizes", "first"}, {"batch"})
                                      .node("Concat", {"batch", "rest"}, {"flat"}, {{"axis", 0}})
                                      .node("Reshape", {"x", "flat"}, {"y"}));
    ASSERT_EQ(graph.size(), 2);
    EXPECT_THAT(graph[1].type.shape, ElementsAre(2, 12));
}

TEST(OnnxOperators, BatchNormalizationIsAProductAndASumWithConstants)
{
    const ir::Graph graph =
        lower(withInput({1, 2, 3})
                  .initializer("scale", floats({2}, {2, 6}))
                  .initializer("bias", floats({2}, {1, 0}))
                  .initializer("mean", floats({2}, {5, 1}))
                  .initializer("variance", floats({2}, {3, 8}))
                  .node("BatchNormalization", {"x", "scale", "bias", "mean", "variance"}, {"y"}, {{"epsilon", 1.0f}}));
    ASSERT_EQ(graph.size(), 5);
    const ir::Node& sum = graph[graph.outputs[0]];
    const ir::Node& product = graph[sum.inputs[0]];
    EXPECT_THAT(graph[product.inputs[1]].as<ir::Constant>()->tensor().toFloats(), ElementsAre(1, 2));
    EXPECT_THAT(graph[sum.inputs[1]].as<ir::Constant>()->tensor().toFloats(), ElementsAre(-4, -2));
}

TEST(OnnxOperators, RandomDropoutIsRefused)
{
    EXPECT_THAT(refusalOf(withInput({2})
                              .initializer("training", HostTensor::fromIntegers({DType::Bool, {}}, {1}))
                              .node("Dropout", {"x", "", "training"}, {"y"})),
                failsWith(ErrorCode::Unsupported, "evaluation mode"));
}

TEST(OnnxOperators, AutoPadPutsTheOddElementOnTheNamedSide)
{
    const auto padding = [](const char* mode, int64_t stride) {
        const Attributes attributes{{"kernel_shape", Ints{4}}, {"strides", Ints{stride}}, {"auto_pad", mode}};
        const ir::Node node = resultOf(withInput({1, 1, 7}).node("MaxPool", {"x"}, {"y"}, attributes));
        const ir::WindowAxis axis = node.as<ir::Pool>()->window.at(0);
        return Ints{axis.padBefore, axis.padAfter};
    };
    EXPECT_THAT(padding("SAME_UPPER", 2), ElementsAre(1, 2));
    EXPECT_THAT(padding("SAME_LOWER", 2), ElementsAre(2, 1));
    EXPECT_THAT(padding("SAME_UPPER", 7), ElementsAre(0, 0));
    EXPECT_THAT(padding("VALID", 2), ElementsAre(0, 0));
}

TEST(OnnxOperators, CeilModeAppliesToValidPadding)
{
    const Attributes attributes{
        {"kernel_shape", Ints{2}}, {"strides", Ints{2}}, {"auto_pad", "VALID"}, {"ceil_mode", 1}};
    EXPECT_THAT(resultOf(withInput({1, 1, 5}).node("MaxPool", {"x"}, {"y"}, attributes)).type.shape,
                ElementsAre(1, 1, 3));
}

TEST(OnnxOperators, ConcatSkipsPartsThatAddNothing)
{
    const auto after = [](const Shape& first) {
        return withInput({2, 3}).initializer("first", ones(first)).node("Concat", {"first", "x"}, {"y"}, {{"axis", 0}});
    };
    EXPECT_THAT(resultOf(after({0, 0})).type.shape, ElementsAre(2, 3));
    EXPECT_THAT(refusalOf(after({1, 0})), failsWith(ErrorCode::BadModel, "cannot be concatenated"));
}

TEST(OnnxOperators, TheOperatorsOfEarlyConvertersAreKept)
{
    const OnnxWriter model = OnnxWriter(7)
                                 .initializer("x", floats({1, 2, 2, 2}, {0, 1, 2, 3, 4, 5, 6, 7}))
                                 .node("ImageScaler", {"x"}, {"scaled"}, {{"scale", 2.0f}, {"bias", Floats{1, -1}}})
                                 .node("Crop", {"scaled"}, {"cropped"}, {{"border", Ints{1, 0, 0, 1}}})
                                 .node("Affine", {"cropped"}, {"y"}, {{"alpha", 10.0f}, {"beta", 1.0f}})
                                 .output("y");
    EXPECT_THAT(foldedValues(model), ElementsAre(31, 91));
}

TEST(OnnxOperators, PackedWeightsAreExpandedOnTheHost)
{
    const Attributes attributes{{"K", 3}, {"N", 1}, {"block_size", 2}};
    const ir::Graph graph = lower(withInput({1, 3})
                                      .initializer("w", HostTensor::fromIntegers({DType::U8, {1, 2, 1}}, {0xf0, 0x09}))
                                      .initializer("scales", floats({2}, {1, 10}))
                                      .node("MatMulNBits", {"x", "w", "scales"}, {"y"}, attributes, "com.microsoft"));
    const ir::Node& weights = graph[graph[graph.outputs[0]].inputs[1]];
    EXPECT_THAT(std::get<ir::Constant>(weights.primitive).tensor().toFloats(), ElementsAre(-8, 7, 10));
}

TEST(OnnxOperators, ConvolutionRefusesAttributesThatDoNotFit)
{
    const auto convolution = [](const Attributes& attributes) {
        return refusalOf(
            withInput({1, 2, 5, 5}).initializer("w", ones({4, 2, 3, 3})).node("Conv", {"x", "w"}, {"y"}, attributes));
    };
    EXPECT_THAT(convolution({{"strides", Ints{1}}}), failsWith(ErrorCode::BadModel, "'strides' must have 2"));
    EXPECT_THAT(convolution({{"strides", Ints{1, 0}}}), failsWith(ErrorCode::BadModel, "'strides' must lie between 1"));
    EXPECT_THAT(convolution({{"kernel_shape", Ints{1, 1}}}), failsWith(ErrorCode::BadModel, "'kernel_shape'"));
    EXPECT_THAT(convolution({{"group", 0}}), failsWith(ErrorCode::BadModel, "0 groups"));
    EXPECT_THAT(convolution({{"auto_pad", "VALID"}, {"pads", Ints{1, 1, 1, 1}}}),
                failsWith(ErrorCode::BadModel, "cannot both"));
}

TEST(OnnxOperators, GemmTakesABatchFromOpset29)
{
    const auto gemm = [](int opset) {
        return withInput({5, 3, 2}, opset)
            .initializer("b", ones({3, 4}))
            .node("Gemm", {"x", "b"}, {"y"}, {{"transA", 1}});
    };
    EXPECT_THAT(resultOf(gemm(29)).type.shape, ElementsAre(5, 2, 4));
    EXPECT_THAT(refusalOf(gemm(28)), failsWith(ErrorCode::BadModel, "rank 2"));
}

TEST(OnnxOperators, SliceClampsExtremeBoundsAndSteps)
{
    const auto slice = [](int64_t start, int64_t end, int64_t step) {
        return withDigits()
            .integers("start", {start})
            .integers("end", {end})
            .integers("step", {step})
            .node("Slice", {"x", "start", "end", "", "step"}, {"y"});
    };
    EXPECT_THAT(foldedValues(slice(1, INT64_MAX, 2)), ElementsAre(1, 3));
    EXPECT_THAT(foldedValues(slice(INT64_MAX, INT64_MIN, -2)), ElementsAre(4, 2, 0));
    EXPECT_THAT(foldedValues(slice(-2, INT64_MIN, INT64_MIN)), ElementsAre(3));
    EXPECT_THAT(foldedValues(slice(2, INT64_MAX, -1)), ElementsAre(2, 1, 0));
    EXPECT_THAT(foldedValues(slice(3, 1, 1)), ElementsAre());
    EXPECT_THAT(refusalOf(slice(0, 1, 0)), failsWith(ErrorCode::BadModel, "step"));
}

TEST(OnnxOperators, SplitLeavesTheRemainderLast)
{
    EXPECT_THAT(foldedValues(withDigits(18).node("Split", {"x"}, {"a", "y"}, {{"num_outputs", 2}})), ElementsAre(3, 4));
    EXPECT_THAT(refusalOf(withDigits(11).node("Split", {"x"}, {"a", "y"}, {{"split", Ints{1, 2}}})),
                failsWith(ErrorCode::BadModel, "add up to 3"));
}

TEST(OnnxOperators, AxesAreChecked)
{
    const auto squeeze = [](const Ints& axes) {
        return withInput({1, 3, 1}, 11).node("Squeeze", {"x"}, {"y"}, {{"axes", axes}});
    };
    EXPECT_THAT(resultOf(squeeze({-1})).type.shape, ElementsAre(1, 3));
    EXPECT_THAT(refusalOf(squeeze({3})), failsWith(ErrorCode::BadModel, "axis 3 is out of range"));
    EXPECT_THAT(refusalOf(squeeze({2, -1})), failsWith(ErrorCode::BadModel, "twice"));
    EXPECT_THAT(refusalOf(squeeze({1})), failsWith(ErrorCode::BadModel, "1x3x1"));
}

TEST(OnnxOperators, ResizeBecomesTapsOnTheAxesThatChange)
{
    const auto resize = [](double scale, const Attributes& attributes) {
        return withInput({3, 2})
            .initializer("scales", floats({2}, {1, scale}))
            .node("Resize", {"x", "", "scales"}, {"y"}, attributes);
    };
    const ir::Resample::Axis nearest = tapsOf(resize(2, {}));
    EXPECT_EQ(nearest.axis, 1);
    EXPECT_THAT(nearest.positions, ElementsAre(0, 0, 1, 1));
    EXPECT_THAT(nearest.weights, ElementsAre());

    const ir::Resample::Axis linear = tapsOf(resize(0.5, {{"mode", "linear"}}));
    EXPECT_THAT(linear.positions, ElementsAre(0, 1));
    EXPECT_THAT(linear.weights, ElementsAre(FloatEq(0.5), FloatEq(0.5)));

    EXPECT_THAT(refusalOf(resize(0, {})), failsWith(ErrorCode::BadModel, "positive"));
    EXPECT_THAT(refusalOf(resize(1e8, {})), failsWith(ErrorCode::Unsupported, "limit"));
    EXPECT_THAT(refusalOf(resize(1e30, {})), failsWith(ErrorCode::Unsupported, "too large"));
}

} // namespace
} // namespace xmclrt::test
