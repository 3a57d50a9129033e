#include "bound_graph.hpp"
#include "json.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

namespace xmcl_command {
namespace {

using Milliseconds = std::chrono::duration<double, std::milli>;

constexpr Milliseconds warmUpTime{200};
constexpr Milliseconds measuredTime{1000};
constexpr std::size_t fewestWarmUpRuns = 1;
constexpr std::size_t fewestMeasuredRuns = 5;

/// The milliseconds of each run, sorted.
std::vector<double> timeRuns(BoundGraph& graph, Milliseconds duration, std::size_t fewestRuns)
{
    std::vector<double> times;
    for (Milliseconds total{0}; total < duration || times.size() < fewestRuns;)
    {
        const auto start = std::chrono::steady_clock::now();
        graph.run();
        const Milliseconds elapsed = std::chrono::steady_clock::now() - start;
        times.push_back(elapsed.count());
        total += elapsed;
    }
    std::sort(times.begin(), times.end());
    return times;
}

} // namespace

void benchCommand(const Options& options)
{
    BoundGraph graph = BoundGraph::forTiming(options);
    // Some drivers finish compiling in the first run, which would use up the warm-up.
    graph.run();
    timeRuns(graph, warmUpTime, fewestWarmUpRuns);
    const std::vector<double> times = timeRuns(graph, measuredTime, fewestMeasuredRuns);
    const double median = times[times.size() / 2];

    if (options.json)
        fmt::print("{}", toText({{"device", graph.device().name},
                                 {"precision", options.precision},
                                 {"runs", times.size()},
                                 {"median_ms", median},
                                 {"min_ms", times.front()},
                                 {"max_ms", times.back()}}));
    else
        fmt::print("device: {}\n{}: median {:.3f} ms, from {:.3f} to {:.3f} ms in {} runs\n", graph.device().name,
                   options.precision, median, times.front(), times.back(), times.size());
}

} // namespace xmcl_command
