#include "commands.hpp"
#include "run.hpp"

#include <CLI/CLI.hpp>

#include <iostream>

namespace xmcl_command {
namespace {

constexpr int failureStatus = 1;
constexpr int usageStatus = 2;

void addModel(CLI::App& command, std::string& model)
{
    command.add_option("model", model, "The model's file")->required();
}

void addDevice(CLI::App& command, std::string& device)
{
    command.add_option("--device", device, "An index from 'xmcl devices', cpu, gpu, or part of a name");
}

void addPrecision(CLI::App& command, std::string& precision)
{
    command.add_option("--precision", precision, "The default is fp32")->check(CLI::IsMember({"fp32", "fp16"}));
}

void addShapes(CLI::App& command, std::vector<std::string>& shapes)
{
    command.add_option("--shape", shapes, "An input's shape, in place of the one that the model declares")
        ->type_name("NAME=1x3x224x224")
        ->allow_extra_args(false);
}

void addTrust(CLI::App& command, bool& trustBinaries)
{
    command.add_flag("--trust-binaries", trustBinaries, "Run the native code in a .xmcl file, and spare compiling");
}

void addJson(CLI::App& command, bool& json)
{
    command.add_flag("--json", json, "Print JSON");
}

void addRuntimeCommands(CLI::App& app, Options& options)
{
    const auto add = [&](const char* name, void (*action)(const Options&), const char* description) {
        return app.add_subcommand(name, description)->callback([action, &options] { action(options); });
    };
    CLI::App* infer = add("infer", inferCommand, "Run a model on tensors in .npy files");
    CLI::App* bench = add("bench", benchCommand, "Time a model");
    CLI::App* profile = add("profile", profileCommand, "Time each of a model's kernel launches");
    CLI::App* inspect = add("inspect", inspectCommand, "Describe a model, and list what is unsupported");
    CLI::App* compile = add("compile", compileCommand, "Write a model and what goes with it to one .xmcl file");
    CLI::App* devices = add("devices", devicesCommand, "List the OpenCL devices");

    infer->add_option("--input", options.inputs, "One for each of the model's inputs")->type_name("NAME=FILE.npy");
    infer->add_option("--output", options.outputFolder, "The folder for 0.npy, 1.npy, ...")->required();
    infer->add_option("--tensor", options.tensors, "A tensor of the model to write in place of its outputs")
        ->type_name("NAME")
        ->allow_extra_args(false);
    profile->add_option("--trace", options.traceFile, "Write a Chrome trace to this file");
    compile->add_option("--output", options.outputFile, "The file to write")->type_name("FILE.xmcl")->required();
    compile->add_option("--preset", options.preset, "The model's family, such as yolox or yunet");
    compile->add_option("--private-data", options.privateDataFile, "A file of your own to store")->type_name("FILE");
    compile->add_flag("--with-binaries", options.withBinaries, "Store the programs for the device and the precision");
    addDevice(*compile, options.device);
    for (CLI::App* command : {infer, bench, profile, inspect, compile})
    {
        addModel(*command, options.model);
        addPrecision(*command, options.precision);
        addShapes(*command, options.shapes);
    }
    for (CLI::App* command : {infer, bench, profile})
    {
        addDevice(*command, options.device);
        addTrust(*command, options.trustBinaries);
        command->add_flag("--no-fusion", options.noFusion, "Give each operation a launch of its own");
    }
    for (CLI::App* command : {bench, inspect, devices})
        addJson(*command, options.json);
}

#ifdef XMCL_WITH_VIDEOIO
void addRunCommand(CLI::App& app, RunOptions& options)
{
    // CLI::Range lets NaN through.
    const CLI::Validator fraction(
        [](const std::string& text) {
            const double value = std::strtod(text.c_str(), nullptr);
            return value >= 0 && value <= 1 ? "" : text + " is not between 0 and 1";
        },
        "0..1");

    CLI::App& run = *app.add_subcommand("run", "Run a model on videos, images, cameras or streams");
    addModel(run, options.model);
    run.add_option("source", options.sources, "A video, an image, a camera's index or a stream's URL")->required();
    run.add_option("--preset", options.preset,
                   "The model's family, such as yolox, or a JSON file; a .xmcl file may hold it");
    run.add_option("--frames", options.frames, "Stop each source after this many frames")
        ->check(CLI::Range(1, std::numeric_limits<int>::max()));
    run.add_option("--json", options.json, "Write a line of JSON for each frame to this file");
    run.add_option("--video", options.video, "Write the annotated frames to this file");
    run.add_option("--labels", options.labels, "A file with a class name on each line");
    run.add_option("--score", options.score, "The score that a box must exceed")->check(fraction);
    run.add_option("--nms", options.nms, "The overlap above which the weaker of two boxes goes")->check(fraction);
    addDevice(run, options.device);
    addPrecision(run, options.precision);
    addTrust(run, options.trustBinaries);
    run.callback([&options] { runCommand(options); });
}
#endif

int parseAndRun(int argc, char** argv)
{
    CLI::App app("Runs neural networks on any OpenCL device.", "xmcl");
    app.set_version_flag("--version", XMCL_VERSION);
    // If CLI11 required one, it would report a misspelt command as missing, without naming it.
    app.require_subcommand(0, 1);
#ifdef XMCL_WITH_VIDEOIO
    RunOptions runOptions;
    addRunCommand(app, runOptions);
#endif
    Options options;
    addRuntimeCommands(app, options);
    try
    {
        app.parse(argc, argv);
        if (app.get_subcommands().empty())
            throw CLI::RequiredError::Subcommand(1);
    }
    catch (const CLI::ParseError& error)
    {
        return app.exit(error) == 0 ? 0 : usageStatus;
    }
    if (std::fflush(stdout) != 0)
        throw std::system_error(errno, std::generic_category(), "cannot write the standard output");
    return 0;
}

} // namespace
} // namespace xmcl_command

int main(int argc, char** argv)
{
    using namespace xmcl_command;
    try
    {
        return parseAndRun(argc, argv);
    }
    catch (const std::bad_alloc&)
    {
        std::cerr << "xmcl: out of host memory; try smaller inputs or a smaller model\n";
        return failureStatus;
    }
    catch (const std::exception& error)
    {
        std::cerr << "xmcl: " << error.what() << '\n';
        return dynamic_cast<const UsageError*>(&error) != nullptr ? usageStatus : failureStatus;
    }
}
