// Feeds a model inputs of many sizes, and shows what each new size costs in programs, time and memory.
#include "xmclrt/graph.hpp"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <random>

namespace {

using namespace xmclrt;

/// These sizes may build programs. The goal is for nine in ten of the others to build none and to start promptly.
constexpr std::size_t warmUpSizes = 5;
constexpr double promptMilliseconds = 20;
constexpr int smallestSize = 32;

/// Each open size but the batch is a multiple of `step`, up to `most`. No two shapes are the same.
std::vector<Shape> randomShapes(const Shape& declared, std::size_t count, int64_t step, int64_t most)
{
    std::mt19937 generator(1);
    std::uniform_int_distribution<int64_t> steps((smallestSize + step - 1) / step, most / step);
    std::vector<Shape> shapes;
    for (std::size_t attempt = 0; shapes.size() < count && attempt < 100 * count; ++attempt)
    {
        Shape shape = declared;
        shape.at(0) = 1;
        for (int64_t& size : shape)
            size = size < 0 ? steps(generator) * step : size;
        if (std::find(shapes.begin(), shapes.end(), shape) == shapes.end())
            shapes.push_back(shape);
    }
    return shapes;
}

double millisecondsOfRun(Graph& graph, Context& context, const DeviceTensor& input)
{
    std::vector<Buffer> buffers;
    const auto start = std::chrono::steady_clock::now();
    graph.enqueue(context.queue(), {input}, [&](const std::vector<TensorType>& types) {
        std::vector<DeviceTensor> outputs;
        outputs.reserve(types.size());
        for (const TensorType& type : types)
            outputs.push_back({type, buffers.emplace_back(context, type.bytes()).handle(), 0, {}});
        return outputs;
    });
    finish(context.queue());
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

long peakMebibytes()
{
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss >> 10;
}

void feedSizes(const std::shared_ptr<const Model>& model, std::size_t count, int64_t step, int64_t most)
{
    const auto context = Context::open(selectDevice(""));
    Graph graph(model, context, {});
    const TensorType& declared = model->info().inputs.at(0).type;
    const std::vector<Shape> shapes = randomShapes(declared.shape, count, step, most);
    fmt::print("device: {}\nshape,new programs,first ms,second ms,peak MiB\n", context->device().name);

    std::size_t prompt = 0;
    for (std::size_t i = 0; i < shapes.size(); ++i)
    {
        const TensorType type{declared.dtype, shapes[i]};
        const Buffer input = Buffer::copyOf(
            *context, HostTensor::fromReals(type, std::vector<double>(type.elements(), 0.5)).data.get(), type.bytes());
        const std::size_t programsBefore = context->programCount();
        const double first = millisecondsOfRun(graph, *context, {type, input.handle(), 0, {}});
        const double second = millisecondsOfRun(graph, *context, {type, input.handle(), 0, {}});
        const std::size_t built = context->programCount() - programsBefore;
        fmt::print("{},{},{:.1f},{:.1f},{}\n", toString(type.shape), built, first, second, peakMebibytes());
        prompt += i >= warmUpSizes && built == 0 && first - second < promptMilliseconds ? 1 : 0;
    }
    fmt::print("after the first {}, {} of {} sizes built nothing and took under {} ms longer at first\n", warmUpSizes,
               prompt, shapes.size() - std::min(warmUpSizes, shapes.size()), promptMilliseconds);
}

} // namespace

int main(int argc, char** argv)
{
    const std::vector<std::string> words(argv, argv + argc);
    if (words.size() != 5 || std::atoi(argv[3]) < 1 || std::atoi(argv[4]) < smallestSize + std::atoi(argv[3]))
    {
        fmt::print(stderr, "usage: {} MODEL COUNT STEP LARGEST\n", words[0]);
        return 2;
    }
    try
    {
        feedSizes(Model::fromFile(words[1]), std::stoul(words[2]), std::stoi(words[3]), std::stoi(words[4]));
    }
    catch (const std::exception& error)
    {
        fmt::print(stderr, "{}\n", error.what());
        return 1;
    }
}
