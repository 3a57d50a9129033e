// Subgraphs, functions and unrolling: scopes, limits and faults.
#include "helpers.hpp"
#include "import/onnx/limits.hpp"

namespace xmclrt::test {
namespace {

using import::onnx::maxNesting;
using testing::ElementsAre;

HostTensor scalar(DType dtype, int64_t value)
{
    return HostTensor::fromIntegers({dtype, {}}, {value});
}

OnnxWriter withConstants()
{
    return OnnxWriter().initializer("x", floats({2}, {-4, 8})).initializer("yes", scalar(DType::Bool, 1)).output("y");
}

OnnxWriter addIf(OnnxWriter graph, const OnnxWriter& whereTrue, const OnnxWriter& whereFalse)
{
    return graph.node("If", {"yes"}, {"y"}, {{"then_branch", whereTrue.graph()}, {"else_branch", whereFalse.graph()}});
}

OnnxWriter applying(const std::string& type, const std::string& input = "x")
{
    return OnnxWriter().node(type, {input}, {"result"}).output("result");
}

/// The body of a loop that never ends it. Its nodes are to make "next" from "state".
OnnxWriter loopBody()
{
    return OnnxWriter()
        .input("i", {DType::I64, {}})
        .input("go", {DType::Bool, {}})
        .input("state", {DType::F32, {-1}})
        .output("go", DType::Bool)
        .output("next");
}

OnnxWriter loopOf(const OnnxWriter& body, int64_t tripCount, const Names& outputs = {"y"})
{
    return withConstants()
        .initializer("count", scalar(DType::I64, tripCount))
        .node("Loop", {"count", "", "x"}, outputs, {{"body", body.graph()}});
}

/// The body of a function from "a" to "b".
OnnxWriter functionBody(int opset = 13)
{
    return OnnxWriter(opset).input("a", {}).output("b");
}

OnnxWriter calling(const std::string& function, const Attributes& attributes = {})
{
    return withConstants().node(function, {"x"}, {"y"}, attributes, "local");
}

TEST(OnnxSubgraph, ReadsOuterTensorsUnlessItHasItsOwn)
{
    const OnnxWriter late =
        addIf(withConstants(), applying("Neg", "late"), applying("Neg")).node("Abs", {"x"}, {"late"});
    EXPECT_THAT(foldedValues(late), ElementsAre(-4, -8));
    const OnnxWriter hiding = applying("Neg").initializer("x", ones({1}));
    EXPECT_THAT(foldedValues(addIf(withConstants(), hiding, hiding)), ElementsAre(-1));
    EXPECT_THAT(lowering(addIf(withConstants(), hiding, applying("Neg", "ghost"))),
                failsWith(ErrorCode::BadModel, "node 'y'", "'ghost'"));
}

TEST(OnnxSubgraph, ListsUnsupportedOperatorsEvenInABranchNotTaken)
{
    const auto model = Model::fromBytes(addIf(withConstants(), applying("Neg"), applying("Exotic")).bytes());
    EXPECT_THAT(model->info().unsupported, ElementsAre("Exotic"));
}

TEST(OnnxSubgraph, NestsUpToALimit)
{
    OnnxWriter inner = applying("Neg");
    for (int depth = 1; depth < maxNesting; ++depth)
        inner = addIf(OnnxWriter().output("y"), inner, applying("Abs"));
    EXPECT_THAT(foldedValues(addIf(withConstants(), inner, inner)), ElementsAre(4, -8));
    inner = addIf(OnnxWriter().output("y"), inner, inner);
    EXPECT_THAT(lowering(addIf(withConstants(), inner, inner)), failsWith(ErrorCode::Unsupported, "64 deep"));
}

TEST(OnnxLoop, BuildsWhatDoesNotChangeOnce)
{
    const OnnxWriter body = loopBody().node("Exp", {"v"}, {"e"}).node("Add", {"state", "e"}, {"next"});
    // The input, the first state, one Exp and five sums.
    EXPECT_EQ(lower(loopOf(body, 5).input("v", {DType::F32, {2}})).size(), 8);
}

TEST(OnnxLoop, HandsItsStateToTheNextStage)
{
    OnnxWriter body = OnnxWriter().input("i", {}).input("go", {}).input("state", {}).output("again").output("next");
    body.node("Add", {"state", "v"}, {"next"}).node("Not", {"stop"}, {"again"});
    const auto model =
        Model::fromBytes(loopOf(body, 5).input("v", {DType::F32, {2}}).input("stop", {DType::Bool, {}}).bytes());
    ir::Builder builder;
    const auto isSum = [&](ir::Value value) { return builder.node(value).name == "y/next"; };
    EXPECT_THAT(
        [&] {
            model->build(builder, {builder.input({}, {DType::F32, {2}}), builder.input({}, {DType::Bool, {}})}, {"y"});
        },
        testing::Throws<ir::ValueNeeded>(
            testing::Field(&ir::ValueNeeded::stillInUse, testing::Contains(testing::Truly(isSum)))));
}

TEST(OnnxLoop, WithoutIterationsGivesEmptyOutputsOfTheRightType)
{
    const OnnxWriter body = loopBody().node("Neg", {"state"}, {"next"}).node("Shape", {"state"}, {"s"}).output("s");
    EXPECT_EQ(resultOf(loopOf(body, 0, {"last", "y"})).type, (TensorType{DType::I64, {0, 1}}));
}

TEST(OnnxLoop, RefusesBodiesThatDoNotFit)
{
    const OnnxWriter growing = loopBody().node("Concat", {"state", "x"}, {"next"}, {{"axis", 0}}).output("state");
    EXPECT_THAT(lowering(loopOf(growing, 2, {"last", "y"})), failsWith(ErrorCode::BadModel, "changes its shape"));
    EXPECT_THAT(lowering(loopOf(growing, 2)), failsWith(ErrorCode::BadModel, "2 outputs, not 3"));
    EXPECT_THAT(lowering(loopOf(applying("Neg").output("x"), 2)), failsWith(ErrorCode::BadModel, "3 inputs, not 0"));
}

TEST(OnnxLoop, AnEndlessOneIsAnError)
{
    EXPECT_THAT(lowering(loopOf(loopBody().node("Identity", {"state"}, {"next"}), INT64_MAX)),
                failsWith(ErrorCode::Unsupported, "node 'y' (Loop)", "endless"));
}

TEST(OnnxLoop, NestedOnesShareALimit)
{
    OnnxWriter inner = loopBody().node("Identity", {"state"}, {"next"});
    for (int i = 0; i < 500; ++i)
        inner.node("Identity", {"state"}, {"unused" + std::to_string(i)});
    const OnnxWriter outer = loopBody().node("Loop", {"count", "", "state"}, {"next"}, {{"body", inner.graph()}});
    EXPECT_THAT(lowering(loopOf(outer, 1000)), failsWith(ErrorCode::Unsupported, "1000000 nodes"));
}

TEST(OnnxFunction, TakesAttributesFromTheCallThenItsDefaultsThenTheOperators)
{
    const OnnxWriter body = functionBody().node("LeakyRelu", {"a"}, {"b"}, {{"alpha", Reference{"slope"}}});
    const Attributes defaults{{"slope", 0.25f}};
    EXPECT_THAT(foldedValues(calling("F", {{"slope", 0.5f}}).function("F", body, {}, defaults)), ElementsAre(-2, 8));
    EXPECT_THAT(foldedValues(calling("F").function("F", body, {}, defaults)), ElementsAre(-1, 8));
    EXPECT_THAT(foldedValues(calling("F").function("F", body, {"slope"})), ElementsAre(-4 * 0.01f, 8));
    EXPECT_THAT(lowering(calling("F", {{"tilt", 1}}).function("F", body)), failsWith(ErrorCode::BadModel, "'tilt'"));
}

TEST(OnnxFunction, HasItsOwnOpsetAndOptionalInputs)
{
    const OnnxWriter old = functionBody(9).node("Clip", {"a"}, {"b"}, {{"max", 1.0f}});
    EXPECT_THAT(foldedValues(calling("F").function("F", old)), ElementsAre(-4, 1));
    const OnnxWriter bounded = functionBody().input("low", {}).node("Clip", {"a", "low"}, {"b"});
    EXPECT_THAT(foldedValues(calling("F").function("F", bounded)), ElementsAre(-4, 8));
}

TEST(OnnxFunction, SeesNeitherItsCallersTensorsNorItself)
{
    EXPECT_THAT(lowering(calling("F").function("F", functionBody().node("Neg", {"x"}, {"b"}))),
                failsWith(ErrorCode::BadModel, "'x', which nothing makes"));
    const auto callTo = [](const char* name) { return functionBody().node(name, {"a"}, {"b"}, {}, "local"); };
    EXPECT_THAT(lowering(calling("F").function("F", callTo("G")).function("G", callTo("F"))),
                failsWith(ErrorCode::BadModel, "'local.F' calls itself"));
}

TEST(OnnxRecurrence, RefusesOperandsThatDoNotFit)
{
    const auto layer = [](int64_t steps, const Attributes& attributes, const std::string& lengths = "") {
        return lowering(OnnxWriter(14)
                            .input("x", {DType::F32, {steps, 1, 2}})
                            .initializer("w", ones({1, 2, 2}))
                            .integers("lengths", {9})
                            .node("RNN", {"x", "w", "w", "", lengths}, {"y"}, attributes)
                            .output("y"));
    };
    EXPECT_THAT(layer(3, {{"hidden_size", 3}}), failsWith(ErrorCode::BadModel, "1x3x3, not 1x2x2"));
    EXPECT_THAT(layer(3, {{"direction", "sideways"}}), failsWith(ErrorCode::Unsupported, "sideways"));
    EXPECT_THAT(layer(3, {}, "lengths"), failsWith(ErrorCode::BadModel, "between 0 and 3"));
    EXPECT_NO_THROW(layer(1'000'000, {})());
}

} // namespace
} // namespace xmclrt::test
