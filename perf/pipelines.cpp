// Times 1080p frames through YOLOX-nano in FP16 to boxes on the host. `xmcl bench` times the network alone.
#include "timing.hpp"

#include <opencv2/imgproc.hpp>
#include <opencv2/xmcl.hpp>

#include <atomic>
#include <deque>
#include <future>
#include <iostream>
#include <thread>

namespace {

using namespace cv;
using namespace perf;

constexpr int kStreams = 32;
constexpr std::size_t kFramesInFlight = 4;

/// Streams that each keep a few frames in a scheduler, for as long as this lives.
class Flood
{
public:
    Flood(xmcl::Scheduler& scheduler, int task, const xmcl::Frame& frame)
    {
        const auto context = ocl::OpenCLExecutionContext::getCurrent();
        for (int stream = 0; stream < kStreams; ++stream)
            threads_.push_back(std::async(std::launch::async, [=, &scheduler] {
                context.cloneWithNewQueue().bind();
                try
                {
                    for (std::deque<Ptr<xmcl::FrameFuture>> futures; !isOver_; futures.pop_front(), ++frames_)
                    {
                        while (futures.size() < kFramesInFlight)
                            futures.push_back(scheduler.submit(task, stream, frame));
                        futures.front()->getDetections();
                    }
                }
                catch (...)
                {
                    isOver_ = true;
                    throw;
                }
            }));
        // The first batches of each size compile their kernels.
        waitForFrames(100 * kStreams);
    }

    ~Flood() { isOver_ = true; }

    /// The median of a few windows, since a batch of a new size stalls the one that it falls in.
    double framesPerSecond()
    {
        constexpr int frames = 300 * kStreams;
        std::vector<double> rates(9);
        for (double& rate : rates)
        {
            const auto start = Clock::now();
            const int counted = waitForFrames(frames);
            rate = counted / std::chrono::duration<double>(Clock::now() - start).count();
        }
        std::sort(rates.begin(), rates.end());
        return percentile(rates, 50);
    }

private:
    int waitForFrames(int count)
    {
        const int before = frames_;
        while (frames_ - before < count)
        {
            std::this_thread::sleep_for(std::chrono::milliseconds(2));
            for (auto thread = threads_.begin(); isOver_ && thread != threads_.end(); ++thread)
                thread->get();
        }
        return frames_ - before;
    }

    std::atomic<bool> isOver_ = false;
    std::atomic<int> frames_ = 0;
    std::vector<std::future<void>> threads_;
};

void reportSpeed(const std::string& name, const Ptr<xmcl::Detector>& detector, const xmcl::Frame& frame)
{
    std::vector<xmcl::Detection> found;
    const double alone = percentile(timesOf([&] { detector->detect(frame, found); }), 50);
    std::cout << format("%s, one stream: %.3f ms, %zu boxes\n", name.c_str(), alone, found.size());

    const auto scheduler = xmcl::Scheduler::create();
    Flood flood(*scheduler, scheduler->add(detector), frame);
    std::cout << format("%s, %d streams: %.0f frames a second\n", name.c_str(), kStreams, flood.framesPerSecond());
}

void reportPriority(const std::string& name, const Ptr<xmcl::Detector>& detector, const xmcl::Frame& frame)
{
    const auto scheduler = xmcl::Scheduler::create();
    const int urgent = scheduler->add(detector, 1);
    const auto latency = [&] {
        return percentile(timesOf([&] { scheduler->submit(urgent, 0, frame)->getDetections(); }), 99);
    };
    const double alone = latency();
    const Flood flood(*scheduler, scheduler->add(detector), frame);
    std::cout << format("%s, 99th percentile at high priority: %.3f ms alone, %.3f ms under %d streams\n", name.c_str(),
                        alone, latency(), kStreams);
}

UMat toNv12(const Mat& bgr)
{
    Mat planes;
    cvtColor(bgr, planes, COLOR_BGR2YUV_I420);
    const Mat chroma = planes.rowRange(bgr.rows, planes.rows);
    Mat(chroma.reshape(1, 2).t()).reshape(1, chroma.rows).copyTo(chroma);
    UMat onDevice;
    planes.copyTo(onDevice);
    ocl::finish();
    return onDevice;
}

} // namespace

int main(int argc, char** argv)
{
    if (argc != 3)
    {
        std::cerr << "usage: " << argv[0] << " yolox_nano.onnx FRAME.bgr\n";
        return 2;
    }
    try
    {
        xmcl::useDevice();
        std::cout << std::unitbuf << xmcl::getCurrentDevice().name << '\n';
        const auto model = xmcl::readModel(argv[1]);
        xmcl::DetectorParams params = xmcl::DetectorParams::preset("yolox");
        params.precision = xmcl::PRECISION_FP16;
        const auto detector = xmcl::Detector::create(model, params);
        const Mat frame = readFrame(argv[2]);
        for (const auto report : {reportSpeed, reportPriority})
        {
            report("NV12 UMat", detector, xmcl::Frame(toNv12(frame), xmcl::FORMAT_NV12));
            report("BGR Mat", detector, xmcl::Frame(frame));
        }
    }
    catch (const std::exception& error)
    {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
