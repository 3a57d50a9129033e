// What the benchmarks of whole pipelines share.
#pragma once

#include <opencv2/core.hpp>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <functional>

namespace perf {

using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::duration<double, std::milli>;

/// Sorted. Runs for about a second, after a warm-up.
inline std::vector<double> timesOf(const std::function<void()>& step)
{
    step();
    for (const auto start = Clock::now(); Clock::now() - start < std::chrono::milliseconds(500);)
        step();
    std::vector<double> times;
    for (double total = 0; total < 1000 || times.size() < 20; total += times.back())
    {
        const auto start = Clock::now();
        step();
        times.push_back(Milliseconds(Clock::now() - start).count());
    }
    std::sort(times.begin(), times.end());
    return times;
}

inline double percentile(const std::vector<double>& sorted, std::size_t percent)
{
    return sorted[sorted.size() * percent / 100];
}

/// The picture is raw BGR, so that this needs no decoder.
inline cv::Mat readFrame(const char* path)
{
    cv::Mat frame(1080, 1920, CV_8UC3);
    if (!std::ifstream(path, std::ios::binary).read(frame.ptr<char>(), static_cast<std::streamsize>(frame.total() * 3)))
        throw std::runtime_error(cv::format("%s does not hold 1920x1080 BGR pixels", path));
    return frame;
}

} // namespace perf
