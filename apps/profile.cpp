#include "bound_graph.hpp"
#include "files.hpp"
#include "json.hpp"
#include "output_paths.hpp"

#include <fmt/core.h>

namespace xmcl_command {
namespace {

using xmclrt::LaunchProfile;

double billionsPerSecond(double amount, double seconds)
{
    return seconds > 0 ? amount / seconds / 1e9 : 0;
}

void printRow(const LaunchProfile& launch, double totalSeconds)
{
    fmt::print("{:10.1f} {:6.1f} {:10.1f} {:8.1f}  {:28} {}\n", launch.seconds * 1e6,
               totalSeconds > 0 ? 100 * launch.seconds / totalSeconds : 0,
               billionsPerSecond(launch.operations, launch.seconds), billionsPerSecond(launch.bytes, launch.seconds),
               launch.kernel, launch.nodes);
}

void printTable(const std::vector<LaunchProfile>& launches)
{
    LaunchProfile total;
    total.kernel = "total";
    total.nodes = fmt::format("{} launches", launches.size());
    for (const LaunchProfile& launch : launches)
    {
        total.seconds += launch.seconds;
        total.operations += launch.operations;
        total.bytes += launch.bytes;
    }
    fmt::print("{:>10} {:>6} {:>10} {:>8}  {:28} {}\n", "us", "%", "GFLOP/s", "GB/s", "kernel", "nodes");
    for (const LaunchProfile& launch : launches)
        printRow(launch, total.seconds);
    printRow(total, total.seconds);
}

/// Chrome's trace format counts in microseconds, and "X" marks an event that has a duration.
Json chromeTrace(const std::vector<LaunchProfile>& launches, const std::string& device)
{
    Json events = Json::array();
    for (const LaunchProfile& launch : launches)
        events.push_back({{"name", launch.nodes.empty() ? launch.kernel : launch.nodes},
                          {"ph", "X"},
                          {"ts", launch.startSeconds * 1e6},
                          {"dur", launch.seconds * 1e6},
                          {"pid", 0},
                          {"tid", 0},
                          {"args",
                           {{"kernel", launch.kernel},
                            {"GFLOP/s", billionsPerSecond(launch.operations, launch.seconds)},
                            {"GB/s", billionsPerSecond(launch.bytes, launch.seconds)}}}});
    return {{"traceEvents", events}, {"otherData", {{"device", device}}}};
}

} // namespace

void profileCommand(const Options& options)
{
    checkOutputFiles({options.traceFile}, {options.model});
    BoundGraph graph = BoundGraph::forTiming(options);
    // Profiling has a queue of its own, so all that the context's queue holds must finish first.
    graph.run();
    const std::vector<LaunchProfile> launches = graph.profile();
    fmt::print("device: {}\n", graph.device().name);
    printTable(launches);
    if (!options.traceFile.empty())
        writeFile(options.traceFile, toText(chromeTrace(launches, graph.device().name)));
}

} // namespace xmcl_command
