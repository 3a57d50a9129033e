// The kernels that compute one vector for each item: against their scalar forms, and against known answers.
#include "kernels/harness.hpp"

#include <cmath>

namespace xmclrt::test {
namespace {

using namespace ir;

Value channelsLastInput(Network& net, const Shape& shape)
{
    return net.transpose(net.randomInput({shape[0], shape[2], shape[3], shape[1]}), {0, 3, 1, 2});
}

/// Keeps the layout, where an output would be made row-major.
Value asChannelsLastOutput(Network& net, Value value)
{
    return net.transpose(value, {0, 2, 3, 1});
}

Value floats(Network& net, const Shape& shape, const std::vector<double>& values)
{
    return net.inputOf(HostTensor::fromReals({DType::F32, shape}, values));
}

TEST_P(KernelTest, ElementwiseWithBroadcastsAndMixedTypes)
{
    expectCandidatesAgree("map", [](Network& net) {
        const Value counts = net.elementwise(Op::Abs, {net.randomInput({3, 1, 21}, DType::I64)});
        const Value values = net.transpose(net.randomInput({21, 5}), {1, 0});
        const Value isLess = net.elementwise(Op::Less, {values, net.randomInput({3, 5, 1})});
        return net.elementwise(Op::Select, {isLess, net.cast(counts, DType::F32), net.elementwise(Op::Tanh, {values})});
    });
}

TEST_P(KernelTest, TranspositionOutOfTheWorkspace)
{
    expectCandidatesAgree("map", [](Network& net) {
        const Value layer = net.convolve(net.randomInput({2, 3, 3, 7}), 20, {{}, {}});
        return net.elementwise(Op::Erf, {net.slice(layer, 1, 2, 17)});
    });
}

TEST_P(KernelTest, NormalizationOfOddRows)
{
    expectCandidatesAgree("normalize", [](Network& net) {
        const Value rows = net.standardize(net.withScalar(Op::Add, net.randomInput({5, 203}), 1), 1);
        return net.elementwise(Op::Mul, {rows, net.randomConstant({203})});
    });
}

TEST_P(KernelTest, SigmoidIsAccurateOverTheWholeRange)
{
    std::vector<double> inputs{-1e30, 1e30};
    for (int step = -800; step <= 800; ++step)
        inputs.push_back(step / 8.0);
    std::vector<double> expected;
    expected.reserve(inputs.size());
    for (const double x : inputs)
        expected.push_back(1 / (1 + std::exp(-x)));
    expectOutput(
        [&](Network& net) {
            return net.elementwise(Op::Sigmoid, {floats(net, {static_cast<int64_t>(inputs.size())}, inputs)});
        },
        expected);
}

TEST_P(KernelTest, MaximaKeepNaN)
{
    const auto isNumber = [](Network& net) {
        const Value pooled = net.pool(floats(net, {1, 1, 5}, {5, NAN, 1, 2, 3}), {Pool::Kind::Max, {{2}}});
        const Value larger = net.elementwise(Op::Max, {pooled, floats(net, {4}, {0, 0, NAN, 3})});
        return net.elementwise(Op::Equal, {larger, larger});
    };
    expectOutput(isNumber, {0, 0, 0, 1});
}

TEST_P(KernelTest, AMaskedScoreHasNoProbability)
{
    expectOutput(
        [](Network& net) {
            return net.withScalar(Op::Equal, net.softmax(floats(net, {3}, {0, -HUGE_VAL, -1e4}), 0), 0);
        },
        {0, 1, 1});
}

TEST_P(KernelTest, CastToIntegerTruncatesAndSaturates)
{
    expectOutput(
        [](Network& net) {
            return net.cast(floats(net, {4}, {-1.9, 2.9, 300, -300}), DType::I8);
        },
        {-1, 2, 127, -128});
}

TEST_P(KernelTest, GatherOfRows)
{
    expectCandidatesAgree("gather", [](Network& net) {
        return net.gather(net.randomInput({2, 10, 13}), net.randomInput({3, 2}, DType::I64), 1);
    });
}

TEST_P(KernelTest, GatherClampsIndicesFromData)
{
    const auto build = [](Network& net) {
        const Value indices = net.inputOf(HostTensor::fromIntegers({DType::I64, {4}}, {-1, 1, INT64_MAX, INT64_MIN}));
        return net.gather(floats(net, {3}, {10, 20, 30}), indices, 0);
    };
    expectOutput(build, {30, 20, 30, 10});
}

TEST_P(KernelTest, ScatterAppliesUpdatesInOrderAndSkipsStrayIndices)
{
    const auto build = [](Network& net) {
        const Value indices = net.inputOf(HostTensor::fromIntegers({DType::I64, {1, 4}}, {2, -1, 3, INT64_MIN}));
        return net.scatter(floats(net, {2, 3}, {1, 2, 3, 4, 5, 6}), indices, floats(net, {1, 4}, {7, 8, 9, 10}),
                           {1, {}});
    };
    expectOutput(build, {1, 2, 8, 4, 5, 6});
}

TEST_P(KernelTest, TopKPrefersTheEarlierOfEqualElements)
{
    expectOutput(
        [](Network& net) {
            return net.topK(floats(net, {9}, {3, 9, 1, 3, NAN, 9, 0, 4, 3}), {0, true}, 6);
        },
        {4, 1, 5, 7, 0, 3});
}

TEST_P(KernelTest, RunningProductDownColumns)
{
    expectOutput(
        [](Network& net) {
            return net.scan(floats(net, {3, 2}, {1, 2, 3, 4, 5, 6}), {Reduce::Kind::Product, 0});
        },
        {1, 2, 3, 8, 15, 48});
}

TEST_P(KernelTest, RecurrenceOverSeveralItems)
{
    expectCandidatesAgree("recurrence", [](Network& net) {
        const auto cell = [&](const std::vector<Value>& scalars) {
            const Value sum = net.elementwise(Op::Add, {scalars[0], scalars[4]});
            return std::vector{net.elementwise(Op::Sigmoid, {sum}), net.elementwise(Op::Sub, {scalars[1], scalars[3]})};
        };
        const Value weights = net.randomConstant({37, 2, 37});
        const Value first = net.randomInput({2, 1, 2, 37});
        return net.recurrence(weights, first, {net.randomInput({2, 3, 1, 37})}, cell);
    });
}

TEST_P(KernelTest, MaxPoolThenAverage)
{
    expectCandidatesAgree("resample", [](Network& net) {
        const Value largest =
            net.pool(channelsLastInput(net, {2, 11, 9, 7}), {Pool::Kind::Max, {{3, 2, 1, 1, 1}, {2, 1, 2}}, true});
        return asChannelsLastOutput(net, net.pool(largest, {Pool::Kind::Average, {{3, 1, 1, 1, 1}, {2, 2}}, true}));
    });
}

TEST_P(KernelTest, ReflectedPadding)
{
    const auto build = [](Network& net) {
        return net.pad(floats(net, {1, 3}, {1, 2, 3}), {{0, 3}, {0, 2}, Pad::Mode::Reflect});
    };
    expectOutput(build, {2, 3, 2, 1, 2, 3, 2, 1});
}

TEST_P(KernelTest, MeanOfEachChannel)
{
    expectCandidatesAgree("reduce", [](Network& net) {
        return net.reduce(channelsLastInput(net, {3, 13, 7, 11}), {Reduce::Kind::Mean, {2, 3}});
    });
}

TEST_P(KernelTest, IdleTeamsLeavePaddedMeansAlone)
{
    expectCandidatesAgree("reduce", [](Network& net) {
        return net.convolve(net.reduce(channelsLastInput(net, {1, 23, 14, 14}), {Reduce::Kind::Mean, {2, 3}}), 4,
                            {{}, {}});
    });
}

TEST_P(KernelTest, MinimumOfLongRows)
{
    expectCandidatesAgree("reduce", [](Network& net) {
        return net.reduce(net.randomInput({3, 601}), {Reduce::Kind::Min, {1}});
    });
}

TEST_P(KernelTest, ALongSumKeepsItsDigits)
{
    const double grey = 114.0F / 255;
    expectOutput(
        [&](Network& net) {
            return net.reduce(net.broadcast(floats(net, {1}, {grey}), {1 << 17}), {Reduce::Kind::Mean, {0}});
        },
        {grey});
}

TEST_P(KernelTest, SoftmaxOfLongRows)
{
    expectCandidatesAgree("softmax", [](Network& net) {
        return net.withScalar(Op::Mul, net.softmax(net.randomInput({5, 301}), 1), 301);
    });
}

TEST_P(KernelTest, SoftmaxDoesNotOverflow)
{
    expectOutput(
        [](Network& net) {
            return net.softmax(floats(net, {3, 2}, {1000, -1000, 1000, -1000, -HUGE_VAL, -1000}), 0);
        },
        {0.5, 1.0 / 3, 0.5, 1.0 / 3, 0, 1.0 / 3});
}

} // namespace
} // namespace xmclrt::test
