// The kernels, chains and bands that only a CPU runs, against the portable kernels.
#include "kernels/harness.hpp"

#include <algorithm>
#include <cmath>

namespace xmclrt::test {
namespace {

using namespace ir;

constexpr WindowAxis point{};
constexpr WindowAxis same3{3, 1, 1, 1, 1};

bool hasRoomForWinograd(const Target& target)
{
    return target.device.localMemoryBytes >= 128 << 10;
}

TEST_P(CpuKernelTest, WinogradWithOddSizesUnevenPaddingAndFusedWork)
{
    if (!hasRoomForWinograd(pinnedTarget()))
        GTEST_SKIP() << "the driver has too little local memory";
    expectCandidatesAgree("winograd", [](Network& net) {
        const Value sum = net.convolve(net.randomActivation({2, 37, 13, 18}), 53, {{3, 1, 1, 2, 0}, {3, 1, 1, 0, 1}});
        return net.elementwise(Op::Max, {sum, net.randomInput({2, 53, 13, 17})});
    });
}

TEST_P(CpuKernelTest, WinogradOfASmallImage)
{
    if (!hasRoomForWinograd(pinnedTarget()))
        GTEST_SKIP() << "the driver has too little local memory";
    expectCandidatesAgree("winograd", [](Network& net) {
        return net.convolve(net.randomActivation({1, 64, 7, 10}), 24, {same3, same3});
    });
}

TEST_P(CpuKernelTest, SumsOfWholeNumbersStayWhole)
{
    const auto build = [](Network& net) {
        const Value image = net.cast(net.randomInput({1, 16, 8, 8}, DType::I32), DType::F32);
        const Value weights = net.cast(net.randomConstant({16, 16, 3, 3}, DType::I32), DType::F32);
        return net.convolution(image, weights, {{same3, same3}});
    };
    for (const double sum : evaluate(build, false))
        ASSERT_EQ(sum, std::round(sum));
}

TEST_P(CpuKernelTest, FewFiltersOfManyChannels)
{
    expectCandidatesAgree("gemm", [](Network& net) {
        const Value sum = net.convolve(net.randomActivation({1, 64, 5, 21}), 6, {same3, same3}, 2);
        return net.elementwise(Op::Add, {sum, net.randomConstant({6, 1, 1})});
    });
}

TEST_P(CpuKernelTest, OnePixelWhereSizesAreArguments)
{
    Target unpinned = pinnedTarget();
    unpinned.pinsSizes = false;
    expectAgreementOn(
        {unpinned},
        [](Network& net) {
            return net.convolve(net.randomActivation({1, 32, 1, 1}), 64, {point, point});
        },
        [](const Schedule& schedule) { return schedule.steps.size() == 2; });
}

TEST_P(CpuKernelTest, ProductOfTwoActivationsWithOddSizes)
{
    expectCandidatesAgree("cpu/matmul", [](Network& net) {
        return net.matmul(net.randomInput({2, 1, 35, 21}), net.transpose(net.randomActivation({3, 83, 21}), {0, 2, 1}));
    });
}

Value dequantized(Network& net, Value levels, double zeroPoint, double scale)
{
    return net.withScalar(Op::Mul, net.withScalar(Op::Sub, net.cast(levels, DType::F32), zeroPoint), scale);
}

Value randomLevels(Network& net, const Shape& shape, DType dtype)
{
    const Value centred = net.withScalar(Op::Mul, net.randomInput(shape), 140);
    return net.cast(net.withScalar(Op::Add, centred, dtype == DType::U8 ? 128 : 0), dtype);
}

/// Levels within `reach` of the zero point, times random steps of this shape.
Value weightsOnAGrid(Network& net, const Shape& shape, const Shape& steps, DType dtype = DType::I8,
                     double zeroPoint = 0, double reach = 127)
{
    const Value levels =
        net.cast(net.withScalar(Op::Add, net.withScalar(Op::Mul, net.randomConstant(shape), reach), zeroPoint), dtype);
    return net.elementwise(
        Op::Mul, {net.withScalar(Op::Sub, net.cast(levels, DType::F32), zeroPoint), net.randomConstant(steps)});
}

TEST_P(CpuKernelTest, QuantizedLayersMultiplyBytes)
{
    if (!pinnedTarget().device.hasByteProducts)
        GTEST_SKIP() << "the processor has no AVX-512 VNNI";
    const auto count = [](int layers) {
        return [layers](const Schedule& schedule) {
            return layers == std::count_if(schedule.steps.begin(), schedule.steps.end(), multipliesBytes);
        };
    };
    Target unpinned = pinnedTarget();
    unpinned.pinsSizes = false;
    expectAgreementOn(
        {pinnedTarget(), unpinned},
        [](Network& net) {
            const Value image = dequantized(net, randomLevels(net, {2, 22, 7, 19}, DType::U8), 77, 0.1);
            const Value sums = net.convolution(image, weightsOnAGrid(net, {38, 11, 3, 3}, {38, 1, 1, 1}),
                                               {{same3, {3, 2, 1, 2, 0}}, 2});
            const Value rows = net.transpose(dequantized(net, randomLevels(net, {14, 7}, DType::I8), -5, 0.3), {1, 0});
            const Value product =
                net.matmul(rows, net.transpose(weightsOnAGrid(net, {10, 14}, {10, 1}, DType::U8, 120, 110), {1, 0}));
            return net.elementwise(Op::Add, {sums, product});
        },
        count(2));
    // These stay floats: weights on no grid, with several steps in a filter, and too far from their zero point.
    expectAgreementOn(
        {pinnedTarget()},
        [](Network& net) {
            const Value rows = dequantized(net, randomLevels(net, {3, 16}, DType::U8), 9, 0.5);
            return net.concat({net.matmul(rows, net.randomConstant({16, 4})),
                               net.matmul(rows, weightsOnAGrid(net, {16, 4}, {16, 1})),
                               net.matmul(rows, weightsOnAGrid(net, {16, 4}, {}, DType::U8, 30, 220))},
                              1);
        },
        count(0));
}

TEST_P(CpuKernelTest, ABandOfLargeImages)
{
    Target withoutChains = pinnedTarget();
    withoutChains.device.hasCpuChains = false;
    const auto build = [](Network& net) {
        const Value stem = net.convolve(net.randomInput({2, 3, 402, 150}), 24, {{3, 2, 1, 1, 1}, same3});
        const Value wide = net.convolve(stem, 24, {{3, 1, 2, 2, 2}, same3}, 24);
        const Value both =
            net.concat({net.elementwise(Op::Add, {stem, wide}), net.convolve(stem, 8, {point, point})}, 1);
        return net.convolve(net.pool(both, {Pool::Kind::Max, {{3, 2, 1, 1, 1}, {2, 2}}}), 5, {point, point});
    };
    expectAgreementOn({pinnedTarget(), withoutChains}, build, [](const Schedule& schedule) {
        return schedule.bands.count(0) != 0 && schedule.bands.at(0).endStep >= 4;
    });
}

TEST_P(CpuKernelTest, OwnFunctionsAreAccurateEverywhere)
{
    std::vector<double> points{NAN, INFINITY, -INFINITY, 1e30, -1e30, 0, 1e-20};
    for (int step = -1600; step <= 1600; ++step)
        points.push_back(static_cast<float>(step * std::abs(step) / 32e3));
    const HostTensor inputs = HostTensor::fromReals({DType::F32, {static_cast<int64_t>(points.size())}}, points);
    const std::map<Op, double (*)(double)> functions{
        {Op::Erf, std::erf}, {Op::Tanh, std::tanh}, {Op::Sigmoid, [](double x) { return 1 / (1 + std::exp(-x)); }}};
    for (const auto& [op, function] : functions)
    {
        const std::vector<double> results =
            evaluate([&, op = op](Network& net) { return net.elementwise(op, {net.inputOf(inputs)}); }, false);
        EXPECT_TRUE(std::isnan(results[0]));
        for (std::size_t i = 1; i < points.size(); ++i)
        {
            const double exact = function(points[i]);
            const double bound = 5e-7 + (op == Op::Sigmoid ? 7e-8 * std::min(std::abs(points[i]), 100.0) : 0);
            ASSERT_NEAR(results[i], exact, bound * std::abs(exact)) << infoOf(op).name << " of " << points[i];
        }
    }
}

} // namespace
} // namespace xmclrt::test
