// Cases that only NVIDIA's kernels tell apart.
#include "kernels/harness.hpp"

#include <cmath>

namespace xmclrt::test {
namespace {

using namespace ir;

class NvidiaTest : public KernelTest
{
protected:
    void SetUp() override
    {
        if (!hasTensorCores())
            GTEST_SKIP() << "the device has no tensor cores";
    }
};

TEST_P(NvidiaTest, PatchesWithGroupsPhasesAndUnevenPadding)
{
    expectCandidatesAgree("gemm", [](Network& net) {
        return net.convolve(net.randomActivation({3, 48, 13, 21}), 80, {{3, 2, 3, 0, 3}, {2, 1, 3, 2, 0}}, 2);
    });
}

TEST_P(NvidiaTest, PatchesWithPairsOfTapsAndMorePaddingThanReach)
{
    expectCandidatesAgree("gemm", [](Network& net) {
        return net.convolve(net.randomActivation({3, 8, 13, 21}), 160, {{1, 1, 1, 2, 0}, {3, 1, 2, 1, 6}});
    });
}

TEST_P(NvidiaTest, AttentionWithOddSizes)
{
    for (const Shape& depths : {Shape{64, 64}, Shape{24, 8}, Shape{80, 88}, Shape{128, 128}})
        expectCandidatesAgree("attention", [&](Network& net) {
            return net.attend({2, 3, 71, depths[0]}, {2, 3, 197, depths[1]});
        });
}

TEST_P(NvidiaTest, AttentionWithWholeBlocksMasked)
{
    for (const double masked : {-HUGE_VAL, -3.4028234663852886e38})
        expectCandidatesAgree("attention", [=](Network& net) {
            std::vector<double> mask(150, masked);
            std::fill_n(&mask[100], 9, 0.5);
            return net.attend({2, 5, 16}, {2, 150, 16}, net.inputOf(HostTensor::fromReals({DType::F32, {150}}, mask)));
        });
}

TEST_P(NvidiaTest, AChainOfBranchesThatShareTheirCode)
{
    expectCandidatesAgree("map", [](Network& net) {
        const Window same{{3, 1, 1, 1, 1}, {3, 1, 1, 1, 1}};
        Value trunk = net.randomActivation({1, 16, 40, 40});
        std::vector<Value> heads;
        for (int level = 0; level < 4; ++level)
        {
            heads.push_back(net.convolve(net.convolve(trunk, 16, same, 16), 8, {{}, {}}));
            trunk = net.withScalar(Op::Mul, net.convolve(trunk, 16, same), 0.15);
        }
        return net.concat(heads, 1);
    });
}

TEST_P(NvidiaTest, RunsRepeatBitForBit)
{
    expectSameBitsInEveryRun([](Network& net) {
        const Window same{{3, 1, 1, 1, 1}, {3, 1, 1, 1, 1}};
        const auto scaled = [&](Value value, double factor) { return net.withScalar(Op::Mul, value, factor); };
        const Value wide = scaled(net.convolve(net.randomActivation({1, 64, 96, 96}), 128, same), 0.1);
        const Value small = scaled(net.convolve(wide, 512, {{1, 12}, {1, 12}}), 0.15);
        const Value deep = scaled(net.convolve(net.convolve(small, 512, same, 512), 64, same), 0.02);
        const Value tokens = net.standardize(net.reshape(deep, {1, 64, 64}), 2);
        const Value attended = net.attend({1, 64, 32}, {1, 64, 64}, tokens);
        return net.elementwise(Op::Add, {attended, net.reduce(tokens, {Reduce::Kind::Mean, {1}})});
    });
}

INSTANTIATE_TEST_SUITE_P(Kernels, NvidiaTest, testing::Values(Family::Native), [](const auto&) { return "Native"; });

} // namespace
} // namespace xmclrt::test
