// The fast convolutions and matrix products against the portable ones.
#include "kernels/harness.hpp"

namespace xmclrt::test {
namespace {

using namespace ir;

constexpr WindowAxis point{};
constexpr WindowAxis same3{3, 1, 1, 1, 1};

/// Puts a launch after the layer, so that the layer writes to the workspace as it does inside a network.
Value buried(Network& net, Value layer)
{
    return net.elementwise(Op::Neg, {net.slice(layer, 0, net.shapeOf(layer)[0] - 1, net.shapeOf(layer)[0], -1)});
}

TEST_P(KernelTest, ConvolutionWithOddSizesAndFusedWork)
{
    expectCandidatesAgree("gemm", [](Network& net) {
        Value sum = net.convolve(net.randomActivation({2, 13, 7, 9}), 37, {same3, same3});
        sum = net.elementwise(Op::Add, {sum, net.randomConstant({37, 1, 1})});
        sum = net.elementwise(Op::Add, {sum, net.randomInput({2, 37, 7, 9})});
        return net.elementwise(Op::Mul, {sum, net.elementwise(Op::Sigmoid, {sum})});
    });
}

TEST_P(KernelTest, DeepPointwiseConvolutionInTheWorkspace)
{
    expectCandidatesAgree("gemm", [](Network& net) {
        return buried(net, net.convolve(net.randomActivation({2, 264, 3, 5}), 72, {point, point}));
    });
}

TEST_P(KernelTest, DeepPaddedConvolution)
{
    expectCandidatesAgree("gemm", [](Network& net) {
        return net.convolve(net.randomActivation({1, 128, 3, 3}), 32, {same3, same3});
    });
}

TEST_P(KernelTest, StridedStemStraightFromTheInput)
{
    expectCandidatesAgree("gemm", [](Network& net) {
        return net.convolve(net.randomInput({2, 3, 11, 14}), 24, {{7, 2, 1, 3, 3}, {7, 2, 1, 3, 3}});
    });
}

TEST_P(KernelTest, UnpaddedStemOfAGreyImage)
{
    expectCandidatesAgree("gemm", [](Network& net) {
        return net.convolve(net.randomInput({1, 1, 9, 12}), 5, {{3, 2}, {3, 2}});
    });
}

TEST_P(KernelTest, StridedConvolutionOfACropWithOddRows)
{
    expectCandidatesAgree("gemm", [](Network& net) {
        const Value image = net.transpose(net.randomActivation({1, 5, 9, 4}), {0, 3, 1, 2});
        return net.convolve(net.slice(image, 3, 0, 8), 8, {{2}, {2, 2}});
    });
}

TEST_P(KernelTest, GroupedDilatedConvolutionWithUnevenPadding)
{
    expectCandidatesAgree("gemm", [](Network& net) {
        return buried(net,
                      net.convolve(net.randomActivation({2, 18, 8, 7}), 30, {{3, 2, 2, 0, 3}, {2, 1, 3, 2, 0}}, 3));
    });
}

TEST_P(KernelTest, OneDimensionalConvolutionOfEveryOtherChannel)
{
    expectCandidatesAgree("gemm", [](Network& net) {
        const Value wide = net.transpose(net.randomActivation({1, 141, 19}), {0, 2, 1});
        return net.convolve(net.slice(wide, 1, 1, 9, 2), 1, {{5, 1, 1, 2, 1}});
    });
}

TEST_P(KernelTest, ConvolutionOfHalves)
{
    expectCandidatesAgree("gemm", [](Network& net) {
        return net.cast(net.convolve(net.randomInput({1, 3, 5, 5}, DType::F16), 9, {same3, point}), DType::F32);
    });
}

TEST_P(KernelTest, DenseLayer)
{
    expectCandidatesAgree("gemm", [](Network& net) {
        const Value product = net.matmul(net.randomInput({3, 5, 77}), net.randomConstant({77, 35}));
        return net.withScalar(Op::Max, net.elementwise(Op::Add, {product, net.randomConstant({35})}), 0);
    });
}

TEST_P(KernelTest, ADeepLayerIsSummedInParts)
{
    expectCandidatesAgree("gemm", [](Network& net) {
        const int64_t depth = hasTensorCores() ? 4096 : 512;
        const Value product = net.matmul(net.randomActivation({3, depth}), net.randomConstant({depth, 8}));
        return net.elementwise(Op::Sub, {net.randomConstant({8}), product});
    });
}

TEST_P(KernelTest, ProductOfTwoLargeActivations)
{
    expectCandidatesAgree(GetParam() == Family::PortableGpu ? "gemm" : "matmul", [](Network& net) {
        return net.matmul(net.randomInput({2, 1, 17, 21}), net.transpose(net.randomActivation({3, 18, 21}), {0, 2, 1}));
    });
}

TEST_P(KernelTest, DepthwiseWithOddSizes)
{
    expectCandidatesAgree("depthwise", [](Network& net) {
        return net.convolve(net.randomActivation({2, 19, 5, 11}), 19, {same3, same3}, 19);
    });
}

TEST_P(KernelTest, StridedDilatedDepthwiseInTheWorkspace)
{
    expectCandidatesAgree("depthwise", [](Network& net) {
        return buried(net,
                      net.convolve(net.randomActivation({2, 16, 9, 37}), 16, {{5, 2, 1, 2, 1}, {5, 2, 2, 3, 0}}, 16));
    });
}

TEST_P(KernelTest, UnpaddedOneDimensionalDepthwise)
{
    expectCandidatesAgree("depthwise", [](Network& net) {
        return net.convolve(net.randomInput({2, 3, 17}), 3, {{9}}, 3);
    });
}

TEST_P(KernelTest, ProductOfTwoBroadcastActivations)
{
    expectCandidatesAgree("matmul", [](Network& net) {
        return net.matmul(net.randomInput({2, 1, 13, 7}), net.transpose(net.randomActivation({3, 11, 7}), {0, 2, 1}));
    });
}

TEST_P(KernelTest, PortableConvolutionGivesKnownSums)
{
    const auto build = [](Network& net) {
        const Value image = net.inputOf(HostTensor::fromReals({DType::F32, {1, 1, 1, 2, 3}}, {1, 2, 3, 4, 5, 6}));
        const Value weights = net.inputOf(HostTensor::fromReals({DType::F32, {1, 1, 1, 2, 2}}, {1, 10, 100, 1000}));
        return net.convolution(image, weights, {{point, {2}, {2, 1, 1, 1, 0}}, 1});
    };
    expectOutput(build, {4010, 5421, 6532});
}

} // namespace
} // namespace xmclrt::test
