#include "test_precomp.hpp"

#include "best_device.hpp"

#include <CL/cl.h>

#include <future>
#include <thread>
#include <utility>

namespace opencv_test {

Mat randomArray(const std::vector<int>& sizes, int type, double limit, int seed)
{
    Mat array(sizes, type);
    RNG(seed).fill(array, RNG::UNIFORM, 0, limit);
    return array;
}

testing::AssertionResult isNear(InputArray actual, const Mat& expected, double tolerance)
{
    const Mat values = actual.getMat();
    if (values.type() != expected.type() || values.size != expected.size)
        return testing::AssertionFailure() << "got " << values.size << " of " << typeToString(values.type())
                                           << ", expected " << expected.size << " of " << typeToString(expected.type());
    Mat actualReals, expectedReals;
    values.convertTo(actualReals, CV_64F);
    expected.convertTo(expectedReals, CV_64F);
    for (size_t i = 0; i < values.total() * values.channels(); ++i)
    {
        const double got = actualReals.ptr<double>()[i];
        const double wanted = expectedReals.ptr<double>()[i];
        if (!(std::abs(got - wanted) <= tolerance))
            return testing::AssertionFailure() << "element " << i << " is " << got << ", expected " << wanted;
    }
    return testing::AssertionSuccess();
}

testing::AssertionResult failsWith(const std::function<void()>& action, const std::string& words)
{
    try
    {
        action();
    }
    catch (const cv::Exception& error)
    {
        if (error.err.find(words) != std::string::npos)
            return testing::AssertionSuccess();
        return testing::AssertionFailure() << "the message is: " << error.err;
    }
    return testing::AssertionFailure() << "nothing was thrown";
}

int errorCodeOf(const std::function<void()>& action)
{
    try
    {
        action();
    }
    catch (const cv::Exception& error)
    {
        return error.code;
    }
    return 0;
}

bool eventually(const std::function<bool()>& holds)
{
    for (int milliseconds = 0; milliseconds < 10000 && !holds(); ++milliseconds)
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    return holds();
}

QueueGate::QueueGate() : event_(clCreateUserEvent(static_cast<cl_context>(ocl::Context::getDefault().ptr()), nullptr))
{
    const auto event = static_cast<cl_event>(event_);
    const auto queue = static_cast<cl_command_queue>(ocl::Queue::getDefault().ptr());
    EXPECT_EQ(CL_SUCCESS, clEnqueueBarrierWithWaitList(queue, 1, &event, nullptr));
}

void QueueGate::open()
{
    if (const auto event = static_cast<cl_event>(std::exchange(event_, nullptr)))
    {
        clSetUserEventStatus(event, CL_COMPLETE);
        clReleaseEvent(event);
    }
}

void onThread(const std::function<void()>& action)
{
    std::async(std::launch::async, action).get();
}

void withoutOpenCVDevice(const std::function<void()>& action)
{
    onThread([&] {
        ocl::setUseOpenCL(false);
        action();
    });
}

ocl::OpenCLExecutionContext makeOtherContext()
{
    const auto device = static_cast<cl_device_id>(getCurrentDevice().handle);
    const cl_context handle = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    const ocl::Context context = ocl::Context::fromHandle(handle);
    clReleaseContext(handle);
    return ocl::OpenCLExecutionContext::create(context, context.device(0));
}

} // namespace opencv_test
