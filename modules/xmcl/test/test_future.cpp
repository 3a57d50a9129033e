#include "test_precomp.hpp"

#include "layer.hpp"

#include <CL/cl.h>

#include <future>

namespace opencv_test {
namespace {

class Xmcl_Future : public testing::Test
{
protected:
    /// A first run may build, and some drivers wait for their queues then.
    void SetUp() override { graph->submit(values)->wait(); }

    UMat onDevice() const { return values.getUMat(ACCESS_READ).clone(); }

    const Mat values = randomArray({3, 5}, CV_32F);
    const Ptr<Graph> graph = Graph::create(identityModel({3, 5}));
};

TEST_F(Xmcl_Future, can_be_polled_and_waited_for_with_a_time_out)
{
    const UMat input = onDevice();
    QueueGate gate;
    const Ptr<Future> future = graph->submit(input);
    EXPECT_FALSE(future->isReady());
    EXPECT_FALSE(future->waitFor(5));
    gate.open();
    EXPECT_TRUE(future->waitFor(60000));
    EXPECT_TRUE(future->isReady());
    EXPECT_TRUE(failsWith([&] { future->waitFor(-1); }, "time-out"));
}

TEST_F(Xmcl_Future, device_time_leaves_out_the_wait_in_the_queue)
{
    const UMat input = onDevice();
    const int64 start = getTickCount();
    QueueGate gate;
    const Ptr<Future> future = graph->submit(input);
    future->waitFor(50);
    const int64 opened = getTickCount();
    gate.open();
    const int64 nanoseconds = future->getDeviceTime();
    EXPECT_GT(nanoseconds, 0);
    EXPECT_LT(nanoseconds * 1e-9, (getTickCount() - (start + opened) * 0.5) / getTickFrequency());
}

TEST_F(Xmcl_Future, keeps_its_inputs_and_its_outputs)
{
    UMat input = onDevice();
    Mat host = values.clone();
    QueueGate gate;
    const Ptr<Future> fromDevice = graph->submit(input);
    const Ptr<Future> fromHost = graph->submit(host);
    EXPECT_GT(input.u->urefcount, 1);
    host.setTo(0);
    gate.open();
    host.copyTo(input);
    for (int later = 0; later < 3; ++later)
        graph->submit(input)->wait();

    Mat asMat;
    std::vector<UMat> asUMats;
    fromDevice->get(asMat);
    fromHost->get(asUMats);
    EXPECT_TRUE(isNear(asMat, values));
    EXPECT_TRUE(isNear(asUMats.at(0), values));
    EXPECT_EQ(1, input.u->urefcount);
}

TEST_F(Xmcl_Future, outlives_its_graph)
{
    Mat output;
    const Ptr<Future> future = Graph::create(identityModel({3, 5}))->submit(onDevice());
    future->get(output);
    EXPECT_TRUE(isNear(output, values));
}

TEST_F(Xmcl_Future, calls_back_after_it_was_released)
{
    const UMat input = onDevice();
    std::promise<Mat> promise;
    std::future<Mat> called = promise.get_future();
    QueueGate gate;
    graph->submit(input)->onCompletion([&](const Ptr<Future>& ended) {
        Mat output;
        ended->get(output);
        promise.set_value(output);
    });
    EXPECT_EQ(std::future_status::timeout, called.wait_for(std::chrono::milliseconds(5)));
    gate.open();
    EXPECT_TRUE(isNear(called.get(), values));
}

TEST_F(Xmcl_Future, holds_back_another_threads_queue)
{
    const UMat input = onDevice();
    const ocl::OpenCLExecutionContext other = ocl::OpenCLExecutionContext::getCurrent().cloneWithNewQueue();
    QueueGate gate;
    const Ptr<Future> first = graph->submit(input);
    cl_event marker = nullptr;
    onThread([&] {
        other.bind();
        first->precede();
        const auto queue = static_cast<cl_command_queue>(other.getQueue().ptr());
        clEnqueueMarkerWithWaitList(queue, 0, nullptr, &marker);
        clFlush(queue);
    });
    first->waitFor(20);
    cl_int status = CL_COMPLETE;
    clGetEventInfo(marker, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
    EXPECT_GT(status, CL_COMPLETE);
    gate.open();
    EXPECT_EQ(CL_SUCCESS, clWaitForEvents(1, &marker));
    EXPECT_TRUE(first->isReady());
    clReleaseEvent(marker);
}

#ifdef XMCL_STANDALONE
TEST_F(Xmcl_Future, carries_a_failure_to_all_who_wait)
{
    Ptr<Future> future;
    {
        const xmcl_test::layer::FailWork failure(CL_OUT_OF_RESOURCES);
        future = graph->submit(values);
        EXPECT_EQ(ERROR_DEVICE_LOST, errorCodeOf([&] { future->wait(); }));
    }
    Mat output;
    EXPECT_TRUE(future->isReady());
    EXPECT_TRUE(failsWith([&] { future->get(output); }, "CL_OUT_OF_RESOURCES"));
    EXPECT_TRUE(failsWith([&] { future->waitFor(0); }, "CL_OUT_OF_RESOURCES"));
    EXPECT_TRUE(failsWith([&] { future->precede(); }, "CL_OUT_OF_RESOURCES"));
}

TEST_F(Xmcl_Future, a_failure_that_no_one_waits_for_reaches_the_error_callback)
{
    std::vector<ErrorCode> heard;
    setErrorCallback([&](ErrorCode code, const String&) { heard.push_back(code); });
    {
        const xmcl_test::layer::FailWork failure(CL_MEM_OBJECT_ALLOCATION_FAILURE);
        Graph::create(identityModel({3, 5}))->submit(values);
    }
    setErrorCallback({});
    EXPECT_EQ(std::vector<ErrorCode>{ERROR_OUT_OF_MEMORY}, heard);
}
#endif

TEST(Xmcl_Errors, have_distinct_codes_and_reach_the_callback_once)
{
    std::vector<int> heard, thrown;
    setErrorCallback([&](ErrorCode code, const String&) { heard.push_back(code); });
    for (const std::function<void()>& mistake : std::vector<std::function<void()>>{
             [] {
                 Graph::create(identityModel({3, 5}))->submit(Mat());
             },
             [] { Graph::take(-1); }, [] { createSharedUMat(Size(1 << 30, 1 << 20), CV_8U); },
             [] {
                 Graph::create(modelOf(imageInput({1, 1}).node("Unheard", {"image"}, {"y"}).output("y")));
             },
             [] { Graph::create(nullptr); }, [] { readModel(std::vector<uchar>(9, 0xff)); },
             [] { useDevice("no such device"); }, [] { Program::fromSource("no program"); }})
        thrown.push_back(errorCodeOf(mistake));
    setErrorCallback({});
    EXPECT_EQ(std::vector<int>({ERROR_INVALID_ARGUMENT, ERROR_INVALID_OPERATION, ERROR_OUT_OF_MEMORY, ERROR_UNSUPPORTED,
                                ERROR_UNINITIALISED, ERROR_BAD_MODEL, ERROR_NO_DEVICE, ERROR_BUILD_FAILED}),
              thrown);
    EXPECT_EQ(thrown, heard);
}

} // namespace
} // namespace opencv_test
