#include "xmclrt/svm.hpp"

#include "device/helpers.hpp"
#include "layer/layer.hpp"

#include <array>

namespace xmclrt::device_test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
namespace layer = xmcl_test::layer;

/// Passes numbers through every SVM call and a kernel.
void expectRoundTrip(Context& context, SvmKind kind)
{
    const SvmFunctions& svm = context.svmFunctions();
    ASSERT_TRUE(svm.isValid());
    cl_command_queue queue = context.queue();
    std::array<int, 4> result{};
    auto* from = static_cast<int*>(svm.allocate(sizeof result, kind));
    auto* to = static_cast<int*>(svm.allocate(sizeof result, kind));

    const int pattern = 7;
    svm.fill(queue, from, &pattern, sizeof pattern, sizeof result);
    svm.map(queue, from, sizeof result, SvmAccess::ReadWrite);
    from[1] = 20;
    svm.unmap(queue, from);

    const KernelHandle kernel = addKernel(context, 2);
    svm.setKernelArgument(kernel.get(), 0, from);
    svm.setKernelArgument(kernel.get(), 1, to);
    launch(context, kernel, result.size());
    svm.copy(queue, result.data(), to, sizeof result);
    EXPECT_THAT(result, ElementsAre(9, 22, 9, 9));

    svm.free(from);
    svm.free(to);
}

TEST(Svm, EveryReportedKindWorks)
{
    const auto context = openContext();
    const SvmCapabilities& has = context->svmCapabilities();
    if (!has.coarseGrainBuffer)
        GTEST_SKIP() << context->device().name << " has no SVM";
    expectRoundTrip(*context, SvmKind::CoarseGrain);
    if (has.fineGrainBuffer)
        expectRoundTrip(*context, has.atomics ? SvmKind::FineGrainWithAtomics : SvmKind::FineGrain);
}

TEST(Svm, IsProbedOnceForEachContext)
{
    const auto context = openContext();
    const SvmCapabilities& first = context->svmCapabilities();
    layer::resetCounters();
    EXPECT_EQ(&context->svmCapabilities(), &first);
    EXPECT_EQ(layer::counters().allocations, 0);
}

TEST(Svm, IsAbsentOnOpenCL12WhereAllElseRuns)
{
    const layer::PoseAsOpenCL12 pose;
    const auto context = openContext();
    EXPECT_THAT(context->device().version, testing::StartsWith("OpenCL 1.2"));
    EXPECT_THAT(context->svmCapabilities(), FieldsAre(false, false, false, false));
    EXPECT_FALSE(context->svmFunctions().isValid());
    EXPECT_THAT([&] { context->svmFunctions().allocate(16, SvmKind::CoarseGrain); },
                failsWith(ErrorCode::Unsupported, "no shared virtual memory"));

    const int value = 1;
    EXPECT_THAT(addOnDevice(*context, Buffer::copyOf(*context, &value, sizeof value), 2), ElementsAre(3));
}

TEST(Svm, ComesFromTheAmdExtensionOnOpenCL12)
{
    if (!openContext()->svmCapabilities().coarseGrainBuffer)
        GTEST_SKIP() << "the device has no SVM to offer under AMD's names";
    const layer::PoseAsOpenCL12 pose(layer::PosedSvm::AmdExtension);
    const auto context = openContext();
    EXPECT_TRUE(context->svmCapabilities().coarseGrainBuffer);
    expectRoundTrip(*context, SvmKind::CoarseGrain);
}

TEST(Svm, AClaimThatFailsItsTrialIsDropped)
{
    const layer::PoseAsOpenCL12 pose(layer::PosedSvm::BrokenAmdExtension);
    EXPECT_THAT(openContext()->svmCapabilities(), FieldsAre(false, false, false, false));
}

} // namespace
} // namespace xmclrt::device_test
