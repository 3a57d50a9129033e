// Prints the milliseconds from a model's file to its first result, and the MiB that this adds to the process's peak.
// Both are counted from an empty context on.
#include "xmclrt/graph.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <fstream>

namespace {

using namespace xmclrt;

double peakMebibytes()
{
    // Unlike getrusage, this does not start from the parent's peak.
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word && word != "VmHWM:";)
    {
    }
    double kibibytes = 0;
    status >> kibibytes;
    return kibibytes / 1024;
}

/// `sizes` stand in for the open sizes of the inputs, in order.
void runOnce(const std::shared_ptr<Context>& context, const std::string& path, const std::vector<std::string>& sizes)
{
    const auto model = Model::fromFile(path);
    GraphOptions options;
    options.pinShapes = true;
    Graph graph(model, context, options);
    std::vector<Buffer> buffers;
    const auto tensorOf = [&](const TensorType& type) {
        return DeviceTensor{
            type, buffers.emplace_back(Buffer::filled(*context, type.bytes(), [](std::byte*) {})).handle(), 0, {}};
    };
    std::vector<Argument> inputs;
    std::size_t used = 0;
    for (const TensorInfo& input : model->info().inputs)
    {
        TensorType type = input.type;
        for (int64_t& size : type.shape)
            size = size < 0 ? std::stoll(sizes.at(used++)) : size;
        inputs.emplace_back(tensorOf(type));
    }
    graph.enqueue(context->queue(), inputs, [&](const std::vector<TensorType>& types) {
        std::vector<DeviceTensor> outputs(types.size());
        std::transform(types.begin(), types.end(), outputs.begin(), tensorOf);
        return outputs;
    });
    finish(context->queue());
}

} // namespace

int main(int argc, char** argv)
{
    if (argc < 3)
    {
        fmt::print(stderr, "usage: {} DEVICE MODEL [OPEN_SIZE]...\n", argv[0]);
        return 2;
    }
    try
    {
        const auto context = Context::open(selectDevice(argv[1]));
        const double before = peakMebibytes();
        const auto start = std::chrono::steady_clock::now();
        runOnce(context, argv[2], {argv + 3, argv + argc});
        const std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start;
        fmt::print("{:.1f} {:.1f}\n", elapsed.count(), peakMebibytes() - before);
    }
    catch (const std::exception& error)
    {
        fmt::print(stderr, "{}\n", error.what());
        return 1;
    }
}
