#include "bound_graph.hpp"
#include "npy.hpp"
#include "output_paths.hpp"

#include <fmt/core.h>

namespace xmcl_command {
namespace {

/// A name may hold '=' too, so the file of NAME=FILE.npy may start after any of them.
std::vector<std::string> possibleInputFiles(const Options& options)
{
    std::vector<std::string> files{options.model};
    for (const std::string& argument : options.inputs)
        for (size_t at = argument.find('='); at != std::string::npos; at = argument.find('=', at + 1))
            files.push_back(argument.substr(at + 1));
    return files;
}

/// Those of 0.npy, 1.npy, ... that are there already.
std::vector<std::string> earlierOutputs(const std::filesystem::path& folder)
{
    std::vector<std::string> files;
    std::error_code noFolderYet;
    for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder, noFolderYet))
        if (file.extension() == ".npy" && file.stem().string().find_first_not_of("0123456789") == std::string::npos)
            files.push_back(file);
    return files;
}

} // namespace

void inferCommand(const Options& options)
{
    checkOutputFolder(options.outputFolder);
    checkOutputFiles(earlierOutputs(options.outputFolder), possibleInputFiles(options));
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
