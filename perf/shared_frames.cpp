// Times how a 1080p frame that the host has written reaches a kernel: by an upload, and through shared memory.
#include <benchmark/benchmark.h>
#include <opencv2/xmcl.hpp>

#include <chrono>

namespace {

using namespace cv;
using Clock = std::chrono::steady_clock;

const Size frameSize(1920, 1080);

/// Takes a frame through `deliver`, which is given the decoder's work. With an argument of 0 that work is not timed.
template <typename Deliver>
void timeFrames(benchmark::State& state, const UMat& frame, Deliver deliver)
{
    // The last pixel shows that the frame has arrived.
    ocl::Kernel probe("copy_last", ocl::ProgramSource("kernel void copy_last(global uchar* to, global uchar* from, "
                                                      "int bytes) { *to = from[bytes - 1]; }"));
    const UMat seen(1, 1, CV_8U);
    Mat decoded(frameSize, CV_8UC3);
    uchar level = 0;
    for ([[maybe_unused]] const auto iteration : state)
    {
        decoded.setTo(Scalar::all(++level));
        Clock::duration decoding{};
        const auto start = Clock::now();
        deliver([&](const Mat& destination) {
            const auto before = Clock::now();
            decoded.copyTo(destination);
            decoding = state.range(0) == 0 ? Clock::now() - before : decoding;
        });
        std::size_t one = 1;
        probe.args(ocl::KernelArg::PtrWriteOnly(seen), ocl::KernelArg::PtrReadOnly(frame), int(decoded.total() * 3))
            .run_(1, &one, nullptr, true);
        state.SetIterationTime(std::chrono::duration<double>(Clock::now() - start - decoding).count());
        if (seen.getMat(ACCESS_READ).at<uchar>(0) != level)
            return state.SkipWithError("the kernel saw an earlier frame");
    }
    state.SetLabel(xmcl::getCurrentDevice().name);
}

void upload(benchmark::State& state)
{
    xmcl::useDevice();
    const Mat onHost(frameSize, CV_8UC3);
    const UMat frame(frameSize, CV_8UC3);
    timeFrames(state, frame, [&](const auto& decodeInto) {
        decodeInto(onHost);
        onHost.copyTo(frame);
    });
}

void shared(benchmark::State& state)
{
    xmcl::useDevice();
    const UMat frame = xmcl::createSharedUMat(frameSize, CV_8UC3);
    timeFrames(state, frame, [&](const auto& decodeInto) { decodeInto(xmcl::HostView(frame, ACCESS_WRITE).mat()); });
}

void options(benchmark::internal::Benchmark* timed)
{
    timed->ArgName("with_host_write")->Arg(0)->Arg(1)->UseManualTime()->Iterations(500)->Unit(benchmark::kMicrosecond);
}

BENCHMARK(upload)->Apply(options);
BENCHMARK(shared)->Apply(options);

} // namespace
