#include "kernels/harness.hpp"
#include "passes/simplify.hpp"

#include <algorithm>

namespace xmclrt::test {
namespace {

using namespace ir;

constexpr WindowAxis same3{3, 1, 1, 1, 1};

/// Checks that simplifying leaves the result alone, and returns the simpler graph.
ir::Graph simplified(const Build& build)
{
    EXPECT_LE(relativeError(evaluate(build, true), evaluate(build, false)), 1e-5);
    Network network;
    const Value output = build(network);
    return passes::simplify(std::move(network).finish({output}));
}

template <typename P>
int64_t count(const ir::Graph& graph)
{
    return std::count_if(graph.nodes.begin(), graph.nodes.end(), [](const Node& node) { return node.is<P>(); });
}

TEST(Simplify, BatchNormalizationJoinsWeightsAndBias)
{
    const ir::Graph graph = simplified([](Network& net) {
        Value value = net.convolve(net.randomInput({1, 4, 3, 3}), 8, {{}, {}});
        for (const Op op : {Op::Add, Op::Mul, Op::Add})
            value = net.elementwise(op, {net.randomConstant({8, 1, 1}), value});
        return value;
    });
    EXPECT_EQ(count<Elementwise>(graph), 1);
}

TEST(Simplify, NeighbouringSlicesJoinAgain)
{
    const ir::Graph graph = simplified([](Network& net) {
        const Value whole = net.randomActivation({2, 9});
        return net.concat({net.slice(whole, 1, 0, 4), net.slice(whole, 1, 4, 5), net.slice(whole, 1, 3, 2)}, 1);
    });
    EXPECT_EQ(count<View>(graph), 1);
}

TEST(Simplify, ALargeMaximumIsTakenAlongEachAxisInTurn)
{
    const ir::Graph graph = simplified([](Network& net) {
        return net.pool(net.randomInput({1, 2, 9, 8}), {Pool::Kind::Max, {{5, 1, 2, 3, 1}, {6, 1, 1, 2, 3}}});
    });
    EXPECT_EQ(count<Pool>(graph), 2);
}

TEST(Simplify, AScaleAlongAnotherAxisStays)
{
    const ir::Graph graph = simplified([](Network& net) {
        return net.elementwise(Op::Mul,
                               {net.convolve(net.randomInput({1, 4, 1, 8}), 8, {{}, {}}), net.randomConstant({8})});
    });
    EXPECT_EQ(count<Elementwise>(graph), 1);
}

TEST(Simplify, AConvolutionWithTwoReadersIsNotDuplicated)
{
    const ir::Graph graph = simplified([](Network& net) {
        const Value sum = net.convolve(net.randomInput({1, 4, 3, 3}), 8, {{}, {}});
        return net.elementwise(Op::Add, {net.withScalar(Op::Mul, sum, 3), sum});
    });
    EXPECT_EQ(count<Convolution>(graph), 1);
}

TEST(Simplify, OnlyZeroPaddingJoinsAWindow)
{
    const ir::Graph graph = simplified([](Network& net) {
        const auto padded = [&](Value value, double fill) {
            return net.pad(value, {{0, 0, 1, 0}, {0, 0, 2, 1}, Pad::Mode::Constant, fill});
        };
        const Value sums = net.convolve(padded(net.randomInput({1, 2, 4, 5}), 0), 8, {same3, {2, 2}});
        const Value means = net.pool(padded(sums, 0), {Pool::Kind::Average, {{2}, {2}}});
        return net.pool(padded(means, 1), {Pool::Kind::Average, {{2}, {2}}});
    });
    EXPECT_EQ(count<Pad>(graph), 1);
}

TEST(Simplify, PoolingEverythingIsAReduction)
{
    const ir::Graph graph = simplified([](Network& net) {
        return net.pool(net.randomInput({2, 3, 4, 5}), {Pool::Kind::Average, {{4}, {5}}});
    });
    EXPECT_EQ(count<Reduce>(graph), 1);
}

TEST(Simplify, SpaceToDepthJoinsTheWeights)
{
    const ir::Graph graph = simplified([](Network& net) {
        const Value image = net.randomInput({1, 3, 6, 8});
        std::vector<Value> phases;
        for (const int x : {0, 1})
            for (const int y : {1, 0})
                phases.push_back(net.slice(net.slice(image, 2, y, 3, 2), 3, x, 4, 2));
        return net.convolve(net.concat(phases, 1), 8, {same3, {2, 1, 1, 1, 0}});
    });
    EXPECT_EQ(count<Concat>(graph), 0);
}

TEST(Simplify, AVolumeBecomesPlanes)
{
    for (const auto& [deep, groups] : {std::pair{same3, 1}, {WindowAxis{2, 2, 3, 0, 1}, 2}})
    {
        const ir::Graph graph = simplified([deep = deep, groups = groups](Network& net) {
            return net.convolve(net.randomInput({2, 4, 7, 3, 5}), 6, {deep, same3, {2, 2}}, groups);
        });
        for (const Node& node : graph.nodes)
            EXPECT_FALSE(node.is<Convolution>() && node.type.rank() == 5);
    }
}

TEST(Simplify, AnActivationMovesAheadOfViews)
{
    const ir::Graph graph = simplified([](Network& net) {
        const Value rows = net.reshape(net.transpose(net.randomActivation({2, 3, 4}), {2, 0, 1}), {8, 3});
        return net.withScalar(Op::Max, rows, 0.25);
    });
    EXPECT_TRUE(graph[graph.outputs[0]].is<Reshape>());
}

} // namespace
} // namespace xmclrt::test
