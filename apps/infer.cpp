#include "bound_graph.hpp"
#include "npy.hpp"

#include <fmt/core.h>

namespace xmcl_command {

void inferCommand(const Options& options)
{
    BoundGraph graph = BoundGraph::onFiles(options);
    fmt::print("device: {}\n", graph.device().name);
    graph.run();

    const std::filesystem::path folder = options.outputFolder;
    std::filesystem::create_directories(folder);
    int index = 0;
    for (const xmclrt::HostTensor& output : graph.readOutputs())
    {
        const std::filesystem::path path = folder / fmt::format("{}.npy", index++);
        writeNpy(path, output);
        fmt::print("{}: {}\n", path.string(), toString(output.type));
    }
}

} // namespace xmcl_command
