#include "test_precomp.hpp"

#include "layer.hpp"
#include "test_data.hpp"

#include <CL/cl.h>

namespace opencv_test {
namespace {

TEST(Xmcl_SVM, capabilities_are_the_drivers)
{
    // CL_DEVICE_SVM_CAPABILITIES, which OpenCL 1.2's headers lack. An older driver leaves the bits zero.
    constexpr cl_device_info query = 0x1053;
    cl_bitfield bits = 0;
    clGetDeviceInfo(static_cast<cl_device_id>(getCurrentDevice().handle), query, sizeof bits, &bits, nullptr);

    const SVMCapabilities found = getSVMCapabilities(ocl::Context::getDefault());
    EXPECT_EQ((bits & 1) != 0, found.coarseGrainBuffer);
    EXPECT_EQ((bits & 2) != 0, found.fineGrainBuffer);
    EXPECT_EQ((bits & 4) != 0, found.fineGrainSystem);
    EXPECT_EQ((bits & 8) != 0, found.atomics);
    withoutOpenCVDevice([&] { EXPECT_EQ(found.coarseGrainBuffer, getSVMCapabilities().coarseGrainBuffer); });
}

TEST(Xmcl_SVM, host_and_kernel_share_a_block)
{
    const Ptr<SVMFunctions> svm = getSVMFunctions(ocl::Context::getDefault());
    if (!svm->isValid())
        XMCL_SKIP("The device has no SVM");
    size_t count = 4;
    const size_t bytes = count * sizeof(int);
    int* shared = static_cast<int*>(svm->allocate(bytes));
    const int seven = 7;
    svm->fill(shared, &seven, sizeof seven, bytes);
    svm->map(shared, bytes, ACCESS_RW);
    shared[2] = 50;
    svm->unmap(shared);

    ocl::Kernel kernel("twice", ocl::ProgramSource("kernel void twice(global int* x) { x[get_global_id(0)] *= 2; }"));
    svm->setKernelArg(kernel, 0, shared);
    EXPECT_TRUE(kernel.run_(1, &count, nullptr, true));

    std::vector<int> result(count);
    svm->copy(result.data(), shared, bytes);
    svm->free(shared);
    EXPECT_EQ(std::vector<int>({14, 14, 100, 14}), result);
}

TEST(Xmcl_SVM, functions_outlive_opencvs_context)
{
    if (!getSVMCapabilities().coarseGrainBuffer)
        XMCL_SKIP("The device has no SVM");
    const Ptr<SVMFunctions> svm = getSVMFunctions(makeOtherContext().getContext());
    void* shared = svm->allocate(64);
    EXPECT_TRUE(failsWith([&] { svm->map(shared, 64, ACCESS_READ); }, "another OpenCL context"));
    svm->free(shared);
}

#ifdef XMCL_STANDALONE
TEST(Xmcl_SVM, is_absent_but_models_run_on_opencl_1_2)
{
    const xmcl_test::layer::PoseAsOpenCL12 oldDriver;
    const ocl::OpenCLExecutionContextScope scope(makeOtherContext());
    EXPECT_FALSE(getSVMCapabilities().coarseGrainBuffer);
    EXPECT_FALSE(getSVMFunctions()->isValid());
    EXPECT_TRUE(failsWith([] { getSVMFunctions()->allocate(64); }, "shared virtual memory"));

    const Mat values = randomArray({3, 5}, CV_32F);
    Mat output;
    Graph::create(identityModel({3, 5}))->run(values, output);
    EXPECT_TRUE(isNear(output, values));
}
#endif

} // namespace
} // namespace opencv_test
