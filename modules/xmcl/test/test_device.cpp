#include "test_precomp.hpp"

#include "test_data.hpp"

#include <CL/cl.h>

namespace opencv_test {
namespace {

class Xmcl_Context : public testing::Test
{
protected:
    void expectRuns() const
    {
        UMat input, output;
        values.copyTo(input);
        graph->run(input, output);
        EXPECT_TRUE(isNear(output, values));
    }

    const Mat values = randomArray({3, 5}, CV_32F);
    const Ptr<Graph> graph = Graph::create(identityModel({3, 5}));
};

TEST(Xmcl_Device, lists_the_current_one)
{
    const Device current = getCurrentDevice();
    const std::vector<Device> devices = getDevices();
    const auto isCurrent = [&](const Device& device) { return device.handle == current.handle; };
    EXPECT_EQ(1, std::count_if(devices.begin(), devices.end(), isCurrent));

    const ocl::Device& opencv = ocl::Device::getDefault();
    EXPECT_EQ(opencv.ptr(), current.handle);
    EXPECT_EQ(opencv.maxComputeUnits(), current.computeUnits);
    EXPECT_EQ((opencv.type() & ocl::Device::TYPE_GPU) != 0, current.type == DEVICE_GPU);
}

TEST(Xmcl_Device, lists_by_type_with_ids_and_features)
{
    const Device best = getDevices(DEVICE_AUTO).at(0);
    EXPECT_EQ(best.handle, getDevices().at(best.id).handle);
    EXPECT_NE(0, best.vendorId);
    const ocl::Device opencv = ocl::Device::fromHandle(best.handle);
    EXPECT_EQ(opencv.localMemSize(), best.localMemoryBytes);
    EXPECT_EQ(opencv.doubleFPConfig() != 0, best.hasFP64);

    size_t listed = 0;
    for (const DeviceType type : {DEVICE_CPU, DEVICE_GPU, DEVICE_ACCELERATOR})
        for (const Device& device : getDevices(type))
            listed += device.type == type ? 1 : 0;
    EXPECT_EQ(getDevices().size(), listed);
}

TEST_F(Xmcl_Context, spans_several_devices_that_share_umats)
{
    std::vector<Device> devices = getDevices();
    const auto isElsewhere = [](const Device& device) {
        return device.platformHandle != getCurrentDevice().platformHandle;
    };
    devices.erase(std::remove_if(devices.begin(), devices.end(), isElsewhere), devices.end());
    if (devices.size() < 2)
        XMCL_SKIP("The platform has one device");

    const std::vector<ocl::OpenCLExecutionContext> contexts = createContexts(devices);
    const ocl::OpenCLExecutionContextScope scope(contexts[0]);
    UMat passed;
    values.copyTo(passed);
    for (size_t index = 0; index < devices.size(); ++index)
    {
        GraphParams params;
        params.context = contexts[index];
        const Ptr<Graph> onDevice = Graph::create(identityModel({3, 5}), params);
        const Ptr<Future> run = onDevice->submit(passed);
        run->get(passed);
        ocl::finish();

        cl_command_queue queue = nullptr;
        cl_device_id device = nullptr;
        clGetEventInfo(static_cast<cl_event>(run->ptr()), CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &queue,
                       nullptr);
        clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, nullptr);
        EXPECT_EQ(devices[index].handle, device);
    }
    EXPECT_TRUE(isNear(passed, values));
}

TEST(Xmcl_Device, binds_opencv_too)
{
    for (const Device& device : getDevices())
    {
        withoutOpenCVDevice([&] {
            useDevice(device);
            EXPECT_EQ(device.handle, getCurrentDevice().handle);
            EXPECT_EQ(device.handle, ocl::Device::getDefault().ptr());
            EXPECT_TRUE(UMat(4, 4, CV_8U).handle(ACCESS_READ) != nullptr);
        });
    }
}

TEST(Xmcl_Device, keeps_the_context_of_a_thread_that_is_there_already)
{
    const Device device = getCurrentDevice();
    const ocl::OpenCLExecutionContext other = makeOtherContext();
    const ocl::OpenCLExecutionContextScope scope(other);
    useDevice(device);
    EXPECT_EQ(other.getContext().ptr(), ocl::Context::getDefault().ptr());
}

TEST(Xmcl_Device, refuses_an_unknown_one)
{
    EXPECT_TRUE(failsWith([] { useDevice("no such device"); }, "no such device"));
    EXPECT_TRUE(failsWith([] { useDevice(Device()); }, "getDevices"));
}

TEST_F(Xmcl_Context, opens_its_own_where_opencv_has_none)
{
    withoutOpenCVDevice([&] {
        expectRuns();
        EXPECT_FALSE(ocl::useOpenCL());
        EXPECT_TRUE(ocl::OpenCLExecutionContext::getCurrentRef().empty());
    });
}

TEST_F(Xmcl_Context, is_untouched_until_the_first_run)
{
    onThread([] {
        Detector::create(convolutionalDetectorModel(64), DetectorParams::preset("yolox"));
        EXPECT_TRUE(ocl::OpenCLExecutionContext::getCurrentRef().empty());
    });
}

TEST_F(Xmcl_Context, follows_the_thread_to_another_queue_or_context)
{
    expectRuns();
    for (const auto& other : {ocl::OpenCLExecutionContext::getCurrent().cloneWithNewQueue(), makeOtherContext()})
    {
        const ocl::OpenCLExecutionContextScope scope(other);
        expectRuns();
    }
    expectRuns();
}

TEST_F(Xmcl_Context, refuses_a_umat_of_another)
{
    UMat foreign(3, 5, CV_32F);
    const ocl::OpenCLExecutionContextScope scope(makeOtherContext());
    Mat output;
    EXPECT_TRUE(failsWith([&] { graph->run(foreign, output); }, "another OpenCL context"));
    EXPECT_TRUE(failsWith([&] { graph->run(values, foreign); }, "another OpenCL context"));
}

TEST_F(Xmcl_Context, holds_umats_until_the_work_ends)
{
    expectRuns();
    UMat input, output;
    values.copyTo(input);

    // The queue stands still until the gate opens, so a run that waited for its work would never return.
    QueueGate gate;
    graph->run(input, output);
    graph->run(output, output);
    EXPECT_GT(input.u->urefcount, 1);
    gate.open();

    EXPECT_TRUE(isNear(output, values));
    ocl::finish();
    expectRuns();
    EXPECT_EQ(1, input.u->urefcount);
}

} // namespace
} // namespace opencv_test
