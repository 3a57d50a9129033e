#include "commands.hpp"
#include "files.hpp"
#include "inputs.hpp"
#include "output_paths.hpp"
#include "xmclrt/package.hpp"

#include <fmt/core.h>

namespace xmcl_command {

void compileCommand(const Options& options)
{
    checkOutputFiles({options.outputFile}, {options.model, options.privateDataFile});
    xmclrt::PackageOptions package;
    package.preset = options.preset;
    if (!options.privateDataFile.empty())
    {
        const std::string contents = readFile(options.privateDataFile);
        package.privateData = xmclrt::ValueArgument::copyOf(contents.data(), contents.size()).bytes;
    }
    if (options.withBinaries)
    {
        package.binariesFor = xmclrt::selectDevice(options.device);
        fmt::print("device: {}\n", package.binariesFor->name);
    }
    package.precision = options.runtimePrecision();
    if (!options.shapes.empty())
        package.shapes = givenShapes(xmclrt::Model::fromFile(options.model)->info(), options.shapes);
    fmt::print("{}: CRC-32 {:08x}\n", options.outputFile, writePackage(options.model, options.outputFile, package));
}

} // namespace xmcl_command
