// What is fused, what is copied and how tensors lie. None of it needs a device.
#include "kernels/harness.hpp"
#include "passes/schedule.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

namespace xmclrt::test {
namespace {

using namespace ir;
using testing::ElementsAre;

const Window pointwise{{}, {}};

Schedule scheduleOf(const Build& build, const Target& target = {})
{
    Network network;
    const Value output = build(network);
    return passes::makeSchedule(std::move(network).finish({output}), target);
}

Value stem(Network& net)
{
    return net.convolve(net.randomInput({1, 3, 4, 6}), 8, pointwise);
}

TEST(Schedule, ActivationAndResidualShareTheConvolutionsLaunch)
{
    const Schedule schedule = scheduleOf([](Network& net) {
        const Value first = stem(net);
        const Value second = net.convolve(first, 8, pointwise);
        return net.elementwise(Op::Add,
                               {net.elementwise(Op::Mul, {second, net.elementwise(Op::Sigmoid, {second})}), first});
    });
    ASSERT_EQ(schedule.steps.size(), 2);
    EXPECT_THAT(schedule.steps[0].output.addressing.strides, ElementsAre(192, 1, 48, 8));
}

TEST(Schedule, ProducersWriteThroughConcatsAndViewsIntoTheOutput)
{
    const Schedule schedule = scheduleOf([](Network& net) {
        const Value head = net.reshape(net.concat({stem(net), stem(net)}, 1), {1, 16, 24});
        const Value other = net.reshape(net.convolve(net.randomInput({1, 3, 2, 2}), 16, pointwise), {1, 16, 4});
        return net.transpose(net.concat({head, other}, 2), {0, 2, 1});
    });
    std::vector<int64_t> offsets;
    for (const Step& step : schedule.steps)
    {
        EXPECT_EQ(schedule.storages[step.output.storage].kind, Storage::Kind::Output);
        offsets.push_back(step.output.addressing.offset);
    }
    EXPECT_THAT(offsets, ElementsAre(0, 8, 24 * 16));
}

TEST(Schedule, APartThatOccursTwiceIsCopiedOnce)
{
    const Schedule schedule = scheduleOf([](Network& net) {
        const Value part = stem(net);
        return net.concat({part, part}, 1);
    });
    EXPECT_EQ(schedule.steps.size(), 2);
}

TEST(Schedule, AShuffleOfChannelsIsOneCopyThatStaysChannelsLast)
{
    const Schedule schedule = scheduleOf([](Network& net) {
        const Value grouped = net.transpose(net.reshape(stem(net), {1, 2, 4, 4, 6}), {0, 2, 1, 3, 4});
        return net.convolve(net.reshape(grouped, {1, 8, 4, 6}), 8, {{3}, {3}}, 8);
    });
    ASSERT_EQ(schedule.steps.size(), 3);
    EXPECT_EQ(schedule.steps[2].inputs[0].addressing.strides[1], 1);
}

TEST(Schedule, TensorCoresGetPaddedHalves)
{
    Target target;
    target.device.hasTensorCores = true;
    target.storesHalves = true;
    const Schedule schedule = scheduleOf(
        [](Network& net) {
            return net.convolve(net.convolve(net.randomInput({1, 3, 4, 6}), 13, {{2, 2}, {2, 2}}), 8, pointwise);
        },
        target);

    ASSERT_EQ(schedule.steps.size(), 3);
    std::vector<TensorType> stored;
    for (const Step& step : schedule.steps)
        stored.push_back(schedule.storages[step.output.storage].type);
    EXPECT_THAT(stored, ElementsAre(TensorType{DType::F16, {1, 4, 4, 6}}, TensorType{DType::F16, {1, 16, 2, 3}},
                                    TensorType{DType::F32, {1, 8, 2, 3}}));
}

Target withTensorCores()
{
    Target target;
    target.device.hasTensorCores = true;
    return target;
}

template <typename P>
int64_t countSteps(const Schedule& schedule)
{
    return std::count_if(schedule.steps.begin(), schedule.steps.end(),
                         [](const Step& step) { return std::holds_alternative<P>(step.primitive); });
}

TEST(Schedule, AShortBranchRunsBesideALongOneAndTheLongOneAddsThem)
{
    const Schedule schedule = scheduleOf(
        [](Network& net) {
            const Value first = stem(net);
            const Value deep = net.convolve(net.convolve(first, 4, pointwise), 8, pointwise);
            return net.elementwise(Op::Add, {deep, net.convolve(first, 8, pointwise)});
        },
        withTensorCores());
    std::vector<bool> joins;
    for (const Step& step : schedule.steps)
        joins.push_back(step.joinsRound);
    // The input's copy, the stem, the start of each branch, and the end of the long one.
    EXPECT_THAT(joins, ElementsAre(false, false, false, true, false));
    EXPECT_EQ(schedule.steps.back().inputs[0].type.shape[1], 4);
}

TEST(Schedule, AttentionIsOneStepOnlyWithTensorCores)
{
    const Build build = [](Network& net) { return net.attend({2, 5, 8}, {2, 7, 16}, net.randomInput({7})); };
    const Schedule joined = scheduleOf(build, withTensorCores());
    ASSERT_EQ(countSteps<Attention>(joined), 1);
    EXPECT_NEAR(std::get<Attention>(joined.steps.back().primitive).scale, 3 / std::sqrt(8), 1e-6);
    EXPECT_EQ(countSteps<MatMul>(joined), 0);
    EXPECT_EQ(countSteps<MatMul>(scheduleOf(build)), 2);
}

TEST(Schedule, ANormalizationIsOneStep)
{
    const Schedule schedule = scheduleOf([](Network& net) { return net.standardize(net.randomInput({3, 9, 2}), 1); });
    ASSERT_EQ(schedule.steps.size(), 1);
    EXPECT_TRUE(std::get<Normalize>(schedule.steps[0].primitive).isCentred);
}

TEST(Schedule, SumsThatBecomeIntegersAreNotStoredAsHalves)
{
    const Build build = [](Network& net) {
        return net.elementwise(Op::Add, {net.cast(stem(net), DType::I32), net.cast(stem(net), DType::I32)});
    };
    const Schedule schedule = scheduleOf(build, {{}, true});
    ASSERT_EQ(schedule.steps.size(), 2);
    EXPECT_EQ(schedule.storages[schedule.steps[0].output.storage].type.dtype, DType::F32);
}

TEST(Schedule, TheSquaresOfANormAreNotStoredAsHalves)
{
    const Build build = [](Network& net) {
        const Value x = stem(net);
        const Value sum = net.reduce(net.elementwise(Op::Mul, {x, x}), {Reduce::Kind::Sum, {1}});
        return net.elementwise(Op::Div, {x, net.elementwise(Op::Sqrt, {sum})});
    };
    const Schedule schedule = scheduleOf(build, {{}, true});
    std::vector<DType> stored;
    for (const Step& step : schedule.steps)
        stored.push_back(schedule.storages[step.output.storage].type.dtype);
    EXPECT_THAT(stored, ElementsAre(DType::F16, DType::F32, DType::F16, DType::F32));
}

TEST(Schedule, ALongChainIsSplitBeforeItRunsOutOfArguments)
{
    const Schedule schedule = scheduleOf([](Network& net) {
        Value sum = net.randomInput({5});
        for (int i = 0; i < 100; ++i)
            sum = net.elementwise(Op::Add, {sum, net.randomInput({5})});
        return sum;
    });
    for (const Step& step : schedule.steps)
        EXPECT_LE(operandsOf(step).size(), 18);
}

} // namespace
} // namespace xmclrt::test
