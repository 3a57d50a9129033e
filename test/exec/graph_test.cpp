#include "device/helpers.hpp"
#include "layer.hpp"
#include "onnx_writer.hpp"
#include "scratch.hpp"
#include "xmclrt/graph.hpp"

#include <numeric>

namespace xmclrt::test {
namespace {

using device_test::failsWith;
using testing::ElementsAre;

class Running : public testing::Test
{
protected:
    Graph graphOf(const OnnxWriter& model, GraphOptions options = {}) const
    {
        return {Model::fromBytes(model.bytes()), context_, std::move(options)};
    }

    /// Doubles a matrix of two rows and any width.
    static OnnxWriter doubler()
    {
        return OnnxWriter().input("x", {DType::F32, {2, -1}}).node("Add", {"x", "x"}, {"y"}).output("y");
    }

    DeviceTensor upload(const TensorType& type, const std::vector<double>& values)
    {
        const HostTensor tensor = HostTensor::fromReals(type, values);
        return {
            type, buffers_.emplace_back(Buffer::copyOf(*context_, tensor.data.get(), type.bytes())).handle(), 0, {}};
    }

    /// 0, 1, 2 and so on.
    DeviceTensor counting(const Shape& shape)
    {
        std::vector<double> values(elementCount(shape));
        std::iota(values.begin(), values.end(), 0);
        return upload({DType::F32, shape}, values);
    }

    /// The first output.
    HostTensor run(Graph& graph, const std::vector<Argument>& inputs) const
    {
        TensorType type;
        Buffer output;
        graph.enqueue(queue(), inputs, [&](const std::vector<TensorType>& types) {
            type = types.at(0);
            output = Buffer(*context_, type.bytes());
            return std::vector<DeviceTensor>{{type, output.handle(), 0, {}}};
        });
        std::vector<std::byte> bytes(type.bytes());
        readBuffer(queue(), output.handle(), 0, bytes.size(), bytes.data());
        return HostTensor::fromBytes(type, std::move(bytes));
    }

    cl_command_queue queue() const { return context_->queue(); }

private:
    std::shared_ptr<Context> context_ = device_test::openContext();
    std::vector<Buffer> buffers_;
};

TEST_F(Running, NewSizesBuildNoNewPrograms)
{
    Graph graph = graphOf(doubler());
    run(graph, {counting({2, 100})});
    ASSERT_TRUE(xmcl_test::layer::isActive());
    xmcl_test::layer::resetCounters();
    // More sizes than plans are kept, and then the first of them again.
    for (const int64_t width : {101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 101})
        EXPECT_EQ(run(graph, {counting({2, width})}).toReals().back(), 2 * (2 * width - 1));
    EXPECT_EQ(xmcl_test::layer::counters().builds, 0);
}

TEST_F(Running, InputsMayHaveAnOffsetAndStrides)
{
    Graph graph = graphOf(doubler());
    const TensorType type{DType::F32, {2, 2}};
    const DeviceTensor corner{type, counting({3, 4}).buffer, 6 * sizeof(float), {4, 1}};
    EXPECT_THAT(run(graph, {corner}).toReals(), ElementsAre(12, 14, 20, 22));
}

TEST_F(Running, AnInputThatDecidesAShapeIsPartOfThePlansKey)
{
    Graph graph = graphOf(OnnxWriter()
                              .input("x", {DType::F32, {6}})
                              .input("shape", {DType::I64, {2}})
                              .node("Reshape", {"x", "shape"}, {"y"})
                              .output("y"));
    EXPECT_THAT(run(graph, {counting({6}), upload({DType::I64, {2}}, {2, 3})}).type.shape, ElementsAre(2, 3));
    EXPECT_THAT(run(graph, {counting({6}), upload({DType::I64, {2}}, {-1, 2})}).type.shape, ElementsAre(3, 2));
}

TEST_F(Running, AStageHandsOnWhatTheNextNeeds)
{
    // Or else steps might share a launch.
    const xmcl_test::ScopedVariable portable("XMCL_PORTABLE", "1");
    Graph graph = graphOf(OnnxWriter()
                              .input("x", {DType::F32, {6}})
                              .integers("zero", {0})
                              .node("Add", {"x", "x"}, {"doubled"})
                              .node("ReduceMean", {"doubled"}, {"mean"})
                              .node("Cast", {"mean"}, {"end"}, {{"to", 7}})
                              .node("Slice", {"doubled", "zero", "end"}, {"y"})
                              .output("y"));
    EXPECT_THAT(run(graph, {counting({6})}).toReals(), ElementsAre(0, 2, 4, 6, 8));
    const DeviceTensor other = upload({DType::F32, {6}}, {3, 2, 1, 0, 0, 0});
    xmcl_test::layer::resetCounters();
    EXPECT_THAT(run(graph, {other}).toReals(), ElementsAre(6, 4));
    // The sum, its mean and the slice; and the end as well as the result.
    EXPECT_EQ(xmcl_test::layer::counters().launches, 3);
    EXPECT_EQ(xmcl_test::layer::counters().readOrMappedBytes, sizeof(int64_t) + 2 * sizeof(float));
}

TEST_F(Running, EachItemOfABatchTakesItsOwnBranch)
{
    const auto branch = [](const char* type) { return OnnxWriter().node(type, {"x", "x"}, {"z"}).output("z").graph(); };
    Graph graph =
        graphOf(OnnxWriter()
                    .input("x", {DType::F32, {1, 1}})
                    .node("Cast", {"x"}, {"is_set"}, {{"to", 9}})
                    .node("If", {"is_set"}, {"y"}, {{"then_branch", branch("Add")}, {"else_branch", branch("Pow")}})
                    .output("y"));
    EXPECT_THAT(run(graph, {upload({DType::F32, {3, 1}}, {5, 0, 7})}).toReals(), ElementsAre(10, 1, 14));
}

TEST_F(Running, AnyTensorCanBeAnOutputAndAnInputCanGetAnotherShape)
{
    GraphOptions options;
    options.outputs = {"doubled"};
    options.shapes = {{"x", {2, -1}}};
    Graph graph = graphOf(OnnxWriter()
                              .input("x", {DType::F32, {5, 5}})
                              .node("Add", {"x", "x"}, {"doubled"})
                              .node("Exp", {"doubled"}, {"y"})
                              .output("y"),
                          options);
    EXPECT_THAT(run(graph, {counting({2, 2})}).toReals(), ElementsAre(0, 2, 4, 6));
}

TEST_F(Running, EmptyTensorsAreOrdinary)
{
    Graph graph = graphOf(doubler());
    EXPECT_THAT(run(graph, {counting({2, 0})}).type.shape, ElementsAre(2, 0));
}

TEST_F(Running, ArgumentsThatDoNotFitAreRefused)
{
    Graph graph = graphOf(doubler());
    const DeviceTensor good = counting({2, 3});
    const auto isRefused = [](const char* text) { return failsWith(ErrorCode::InvalidArgument, text); };
    EXPECT_THAT([&] { run(graph, {}); }, isRefused("takes 1 inputs"));
    EXPECT_THAT([&] { run(graph, {counting({3, 3})}); }, isRefused("2x?, but has 3x3"));
    EXPECT_THAT([&] { run(graph, {upload({DType::I32, {2, 1}}, {1, 2})}); }, isRefused("float32, but is int32"));
    EXPECT_THAT([&] { run(graph, {Frame{}}); }, isRefused("takes a tensor"));
    EXPECT_THAT([&] { run(graph, {DeviceTensor{good.type, good.buffer, 4, {}}}); }, isRefused("from byte 4 on"));
    EXPECT_THAT([&] { graph.enqueue(queue(), {good}, [&](const auto&) {
                          return std::vector{counting({3, 2})};
                      }); },
                isRefused("float32 2x3"));
    Graph misnamed = graphOf(doubler(), {Precision::FP32, {}, {"z"}});
    EXPECT_THAT([&] { run(misnamed, {good}); }, isRefused("no tensor named 'z'"));
    EXPECT_THAT([&] { graphOf(doubler(), {Precision::FP32, {{"x", {}}}, {}}); }, isRefused("an image needs"));
}

} // namespace
} // namespace xmclrt::test
