#include "test_precomp.hpp"

#include "layer.hpp"
#include "scratch.hpp"
#include "test_data.hpp"

#include <CL/cl.h>

namespace opencv_test {
namespace {

Mat passedThroughGraph(InputArray array)
{
    Mat output;
    Graph::create(identityModel({array.rows(), array.cols()}))->run(array, output);
    return output;
}

/// In a new context that may use only one kind of SVM, or none.
class Xmcl_SharedMemory : public testing::TestWithParam<std::string>
{
protected:
    bool lacksSvm() const
    {
        const SVMCapabilities found = getSVMCapabilities();
        return hasSvm() && !found.coarseGrainBuffer && !found.fineGrainBuffer && !found.fineGrainSystem;
    }

    bool hasSvm() const { return GetParam() != "none"; }

    const Mat values = randomArray({3, 5}, CV_32F);

private:
    xmcl_test::ScopedVariable mask_{"XMCL_SVM", GetParam()};
    ocl::OpenCLExecutionContextScope scope_{makeOtherContext()};
};

TEST_P(Xmcl_SharedMemory, is_an_ordinary_umat_that_the_host_can_view)
{
    if (lacksSvm())
        XMCL_SKIP("The device has no SVM of this kind");
    EXPECT_EQ(hasSvm(), useSVM(USAGE_ALLOCATE_SHARED_MEMORY));
    EXPECT_FALSE(useSVM(USAGE_DEFAULT));

    const UMat shared = createSharedUMat(values.size(), CV_32F);
    values.copyTo(HostView(shared, ACCESS_WRITE).mat());
    EXPECT_TRUE(isNear(passedThroughGraph(shared), values));
    cv::add(shared, shared, shared);
    EXPECT_TRUE(isNear(HostView(shared, ACCESS_READ).mat(), values * 2));

    const Rect region(1, 1, 3, 2);
    Mat(region.size(), CV_32F, Scalar(0)).copyTo(HostView(shared(region), ACCESS_WRITE).mat());
    Mat expected = values * 2;
    expected(region).setTo(0);
    EXPECT_TRUE(isNear(shared, expected));
}

TEST_P(Xmcl_SharedMemory, is_freed_with_its_last_reference)
{
    if (lacksSvm())
        XMCL_SKIP("The device has no SVM of this kind");
    UMat shared = createSharedUMat({2, 3, 4, 5}, CV_8UC2);
    EXPECT_EQ(4, shared.dims);
    UMat second = shared;
    shared.release();
    EXPECT_EQ(240U, getMemoryInUse());
    second.release();
    EXPECT_TRUE(eventually([] { return getMemoryInUse() == 0; }));
}

TEST_P(Xmcl_SharedMemory, has_one_pointer_as_a_memory_view)
{
    if (lacksSvm())
        XMCL_SKIP("The device has no SVM of this kind");
    const Ptr<MemoryView> view = MemoryView::createShared({3, 5}, CV_32F);
    EXPECT_EQ(60U, view->getSize());
    EXPECT_EQ(hasSvm() ? view->getMat().data : nullptr, view->getSharedPointer());
    values.copyTo(view->getMat());
    view->toDevice();
    EXPECT_TRUE(view->getMat().empty());
    cv::add(view->getUMat(), view->getUMat(), view->getUMat());
    view->toHost();
    EXPECT_TRUE(isNear(view->getMat(), values * 2));
}

#ifdef XMCL_STANDALONE
TEST_P(Xmcl_SharedMemory, is_neither_written_nor_read_by_a_transfer)
{
    if (lacksSvm())
        XMCL_SKIP("The device has no SVM of this kind");
    const UMat shared = createSharedUMat(values.size(), CV_32F);
    xmcl_test::layer::resetCounters();
    values.copyTo(HostView(shared, ACCESS_WRITE).mat());
    EXPECT_TRUE(isNear(HostView(shared, ACCESS_READ).mat(), values));
    EXPECT_EQ(0, xmcl_test::layer::counters().transfers);
    EXPECT_EQ(0, xmcl_test::layer::counters().allocations);
}
#endif

INSTANTIATE_TEST_CASE_P(/**/, Xmcl_SharedMemory,
                        testing::Values("none", "coarse_grain_buffer", "fine_grain_buffer", "fine_grain_system"));

TEST(Xmcl_Memory, a_misspelt_mask_is_an_error)
{
    const xmcl_test::ScopedVariable mask("XMCL_SVM", "coarse");
    const ocl::OpenCLExecutionContextScope scope(makeOtherContext());
    EXPECT_TRUE(failsWith([] { createSharedUMat(Size(2, 2), CV_8U); }, "XMCL_SVM names 'coarse'"));
}

TEST(Xmcl_Memory, a_shared_umat_lies_on_the_host_where_opencv_has_no_device)
{
    withoutOpenCVDevice([] {
        const Mat values = randomArray({3, 5}, CV_32F);
        const UMat shared = createSharedUMat(values.size(), CV_32F);
        values.copyTo(HostView(shared, ACCESS_WRITE).mat());
        EXPECT_FALSE(useSVM(USAGE_ALLOCATE_SHARED_MEMORY));
        EXPECT_TRUE(isNear(passedThroughGraph(shared), values));
    });
}

TEST(Xmcl_Memory, a_umat_is_refused_while_the_host_views_it)
{
    const UMat shared = createSharedUMat(Size(5, 3), CV_32F);
    const HostView view(shared, ACCESS_WRITE);
    EXPECT_TRUE(failsWith([&] { passedThroughGraph(shared); }, "HostView"));
}

TEST(Xmcl_Memory, a_tied_view_changes_only_by_its_copies)
{
    const Mat values = randomArray({3, 5}, CV_32F);
    Mat host = values.clone();
    const Ptr<MemoryView> view = MemoryView::tie(host);
    EXPECT_EQ(host.data, view->getMat().data);
    EXPECT_EQ(nullptr, view->getSharedPointer());
    view->toDevice();
    host.setTo(0);
    EXPECT_TRUE(isNear(view->getUMat(), values));
    view->toHost();
    EXPECT_TRUE(isNear(host, values));
}

/// A 3x5 image that starts at the ninth of 32 floats, with rows eight apart.
class Xmcl_ForeignMemory : public testing::Test
{
protected:
    const Mat whole = randomArray({4, 8}, CV_32F);
    const Mat image = whole(Rect(1, 1, 5, 3));
    const size_t offset = 9 * sizeof(float);
    const size_t bytes = whole.total() * sizeof(float);
};

TEST_F(Xmcl_ForeignMemory, buffer_with_offset_and_step)
{
    const auto context = static_cast<cl_context>(ocl::Context::getDefault().ptr());
    const cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, whole.data, nullptr);
    const UMat wrapped = wrapBuffer(buffer, image.size(), CV_32F, offset, whole.step);
    EXPECT_TRUE(failsWith([&] { wrapBuffer(buffer, Size(5, 4), CV_32F, offset, whole.step); }, "the buffer has 128"));
    EXPECT_TRUE(failsWith([&] { wrapBuffer(buffer, image.size(), CV_32F, offset, 16); }, "row of 20 bytes"));
    clReleaseMemObject(buffer);
    EXPECT_TRUE(isNear(passedThroughGraph(wrapped), image));
    EXPECT_TRUE(isNear(wrapped, image));
}

TEST_F(Xmcl_ForeignMemory, svm_with_offset_and_step)
{
    const Ptr<SVMFunctions> svm = getSVMFunctions();
    if (!svm->isValid())
        XMCL_SKIP("The device has no SVM");
    void* block = svm->allocate(bytes);
    svm->copy(block, whole.data, bytes);
    {
        const UMat wrapped = wrapSVM(block, image.size(), CV_32F, offset, whole.step);
        EXPECT_TRUE(isNear(passedThroughGraph(wrapped), image));
        // A later write to the block must be seen, which it would not be in a copy.
        svm->copy(block, Mat(whole * 2).data, bytes);
        EXPECT_TRUE(isNear(passedThroughGraph(wrapped), image * 2));
    }
    svm->free(block);
}

TEST_F(Xmcl_ForeignMemory, opencvs_own_svm_umats)
{
    if (!ocl::haveSVM())
        XMCL_SKIP("This OpenCV is built without SVM");
    UMat input(whole.size(), CV_32F, USAGE_ALLOCATE_SHARED_MEMORY);
    UMat output(image.size(), CV_32F, USAGE_ALLOCATE_SHARED_MEMORY);
    whole.copyTo(input);
    void* const block = output.handle(ACCESS_WRITE);
    const Ptr<Graph> graph = Graph::create(identityModel({3, 5}));
    graph->run(input(Rect(1, 1, 5, 3)), output);

    xmcl_test::layer::resetCounters();
    graph->run(input(Rect(1, 1, 5, 3)), output);
    EXPECT_EQ(0, xmcl_test::layer::counters().transfers);
    Mat result(image.size(), CV_32F);
    getSVMFunctions()->copy(result.data, block, result.total() * sizeof(float));
    EXPECT_TRUE(isNear(result, image));
}

TEST(Xmcl_Memory, copies_regions_of_any_rank_to_from_and_within_the_device)
{
    const std::vector<int> sizes{3, 4, 5, 6};
    const std::vector<Range> first{Range(0, 2), Range(1, 4), Range(1, 3), Range(2, 6)};
    const std::vector<Range> second{Range(1, 3), Range(0, 3), Range(3, 5), Range(0, 4)};
    const Mat values = randomArray(sizes, CV_16UC2);
    const UMat onDevice(4, sizes.data(), CV_16UC2), elsewhere(4, sizes.data(), CV_16UC2);
    const Mat result(sizes, CV_16UC2, Scalar::all(0));
    copyArray(values(first), onDevice(second));
    copyArray(onDevice(second), elsewhere(first));
    copyArray(elsewhere(first), result(second));

    const Mat expected(sizes, CV_16UC2, Scalar::all(0));
    copyArray(values(first), expected(second));
    EXPECT_EQ(values.at<Vec2w>(Vec4i(0, 1, 1, 2)), expected.at<Vec2w>(Vec4i(1, 0, 3, 0)));
    EXPECT_TRUE(isNear(result, expected));
    EXPECT_TRUE(failsWith([&] { copyArray(values(first), onDevice); }, "2x3x2x4x2 to one of uint16 3x4x5x6x2"));
    EXPECT_TRUE(failsWith([&] { copyArray(Mat(sizes, CV_16SC2), onDevice); }, "int16"));
}

} // namespace
} // namespace opencv_test
