// Which nodes are built, and how a model's faults are reported.
#include "helpers.hpp"
#include "import/onnx/operators.hpp"

namespace xmclrt::test {
namespace {

using testing::ElementsAre;

OnnxWriter fromXToY(int opset = 13)
{
    return OnnxWriter(opset).input("x", {DType::F32, {1, 2, 4, 4}}).output("y");
}

TEST(OnnxGraph, ListsAllUnsupportedOperatorsInOneError)
{
    const auto model = Model::fromBytes(fromXToY(6)
                                            .node("Exotic", {"x"}, {"a"})
                                            .node("Relu", {"a"}, {"b"}, {}, "com.vendor")
                                            .node("Add", {"b", "b"}, {"c"})
                                            .node("Relu", {"c"}, {"y"})
                                            .bytes());
    EXPECT_THAT(model->info().unsupported, ElementsAre("Add before opset 7", "Exotic", "com.vendor.Relu"));
    const auto listsAll = failsWith(ErrorCode::Unsupported, "Add before opset 7, Exotic, com.vendor.Relu");
    EXPECT_THAT([&] { model->requireSupported(); }, listsAll);
    EXPECT_THAT([&] { lower(*model); }, listsAll);
}

TEST(OnnxGraph, RefusesAnOpsetThatItHasNotSeen)
{
    EXPECT_THAT(lowering(fromXToY(import::onnx::newestOpset + 1).node("Relu", {"x"}, {"y"})),
                failsWith(ErrorCode::Unsupported, "the newest is"));
}

TEST(OnnxGraph, IgnoresNothingInANode)
{
    EXPECT_THAT(lowering(fromXToY().node("Relu", {"x"}, {"y"}, {{"slope", 2}})),
                failsWith(ErrorCode::Unsupported, "node 'y' (Relu)", "'slope'"));
    EXPECT_THAT(lowering(fromXToY().node("Relu", {"x", "x"}, {"y"})), failsWith(ErrorCode::Unsupported, "input 1"));
    EXPECT_THAT(lowering(fromXToY(13).node("ReduceSum", {"x"}, {"y"}, {{"axes", Ints{1}}})),
                failsWith(ErrorCode::Unsupported, "'axes'", "opset 13"));
    EXPECT_THAT(lowering(fromXToY(20).node("Gelu", {"x"}, {"y"}, {{"approximate", "quick"}})),
                failsWith(ErrorCode::Unsupported, "approximate 'quick'"));
    EXPECT_THAT(lowering(fromXToY().node("Cast", {"x"}, {"y"}, {{"to", 8}})),
                failsWith(ErrorCode::Unsupported, "string"));
    EXPECT_THAT(lowering(fromXToY().node("Softmax", {"x"}, {"y"}, {{"axis", 1.0f}})),
                failsWith(ErrorCode::BadModel, "'axis' has the wrong type"));
}

TEST(OnnxGraph, AnUnsupportedOptionalOutputMattersOnlyIfItIsRead)
{
    const OnnxWriter model = fromXToY().node("Softmax", {"x"}, {"y", "extra"});
    EXPECT_TRUE(resultOf(model).is<ir::Softmax>());
    EXPECT_THAT(lowering(model, "extra"), failsWith(ErrorCode::Unsupported, "Softmax", "'extra'"));
}

TEST(OnnxGraph, BuildsOnlyWhatTheRequestedTensorsNeed)
{
    const OnnxWriter model =
        fromXToY().integers("odd", {7}).node("Tanh", {"x"}, {"inner"}).node("Reshape", {"inner", "odd"}, {"y"});
    const ir::Graph graph = lower(model, {"inner"});
    EXPECT_EQ(graph[graph.outputs[0]].name, "inner");
    EXPECT_THAT(lowering(model), failsWith(ErrorCode::BadModel, "node 'y' (Reshape)", "1x2x4x4"));
    EXPECT_THAT(lowering(model, "z"), failsWith(ErrorCode::InvalidArgument, "'z'", "its outputs are y"));
}

TEST(OnnxGraph, AcceptsNodesInAnyOrder)
{
    EXPECT_EQ(lower(fromXToY().node("Exp", {"a"}, {"y"}).node("Tanh", {"x"}, {"a"})).size(), 3);
}

TEST(OnnxGraph, RefusesBrokenWiring)
{
    EXPECT_THAT(lowering(fromXToY()), failsWith(ErrorCode::BadModel, "output 'y'"));
    EXPECT_THAT(lowering(fromXToY().node("Exp", {"ghost"}, {"y"})), failsWith(ErrorCode::BadModel, "'ghost'"));
    EXPECT_THAT(lowering(fromXToY().node("Exp", {}, {"y"})), failsWith(ErrorCode::BadModel, "input 0 is missing"));
    EXPECT_THAT(lowering(fromXToY().node("Exp", {"x"}, {"y"}).node("Log", {"x"}, {"y"})),
                failsWith(ErrorCode::BadModel, "'y' twice"));
    EXPECT_THAT(lowering(fromXToY().node("Exp", {"a"}, {"y"}).node("Log", {"y"}, {"a"})),
                failsWith(ErrorCode::BadModel, "cycle"));
}

TEST(OnnxGraph, AsksForInputsThatDecideShapes)
{
    const OnnxWriter model = fromXToY().input("shape", {DType::I64, {2}}).node("Reshape", {"x", "shape"}, {"y"});
    EXPECT_THAT(lowering(model), testing::Throws<ir::ValueNeeded>(testing::Field(&ir::ValueNeeded::value, 1)));
}

} // namespace
} // namespace xmclrt::test
