#pragma once

#include <functional>
#include <string>
#include <vector>

namespace opencv_test {

/// The same numbers on every call, from 0 up to but not including `limit`.
Mat randomArray(const std::vector<int>& sizes, int type, double limit = 256, int seed = 1);

/// Compares type, sizes and values. A NaN never passes.
testing::AssertionResult isNear(InputArray actual, const Mat& expected, double tolerance = 0);

/// Passes if `action` throws a cv::Exception whose message has `words` in it.
testing::AssertionResult failsWith(const std::function<void()>& action, const std::string& words);

/// The code of the cv::Exception that `action` throws, or 0.
int errorCodeOf(const std::function<void()>& action);

/// Waits some seconds for what another thread does.
bool eventually(const std::function<bool()>& holds);

/// Holds up the calling thread's queue until it is opened or destroyed.
class QueueGate
{
public:
    QueueGate();
    QueueGate(const QueueGate&) = delete;
    QueueGate& operator=(const QueueGate&) = delete;
    ~QueueGate() { open(); }

    void open();

private:
    void* event_;
};

/// Runs `action` on a new thread, and waits for it.
void onThread(const std::function<void()>& action);
/// The same on a thread where OpenCV has no OpenCL device.
void withoutOpenCVDevice(const std::function<void()>& action);

/// A second context on the current device.
ocl::OpenCLExecutionContext makeOtherContext();

inline auto allPrecisions()
{
    return testing::Values(PRECISION_FP32, PRECISION_FP16);
}

} // namespace opencv_test
