#include "kernels/harness.hpp"

#include "exec/chains.hpp"
#include "exec/probe.hpp"
#include "exec/target.hpp"
#include "passes/schedule.hpp"
#include "passes/simplify.hpp"

#include <algorithm>
#include <cmath>
#include <future>
#include <iostream>

namespace xmclrt::test {
namespace {

using namespace ir;

/// Opens the device when a test first needs it, and closes it before the driver's own statics are destroyed.
class SharedContext : public testing::Environment
{
public:
    Context& get()
    {
        if (!context_)
        {
            context_ = Context::open(selectDevice(""));
            std::cout << "kernels run on " << context_->device().name << '\n';
        }
        return *context_;
    }

    void TearDown() override { context_.reset(); }

private:
    std::shared_ptr<Context> context_;
};

auto* const sharedContext = static_cast<SharedContext*>(testing::AddGlobalTestEnvironment(new SharedContext));

Context& testContext()
{
    return sharedContext->get();
}

const DeviceTraits& nativeTraits()
{
    static const DeviceTraits traits = exec::traitsOf(testContext(), Precision::FP16);
    return traits;
}

/// All bits set is a NaN in every float type, so a stray read spoils the result just as a stray write spoils the guard.
class GuardedMemory
{
public:
    exec::Binding add(std::size_t bytes, std::size_t misalignment, const std::byte* contents = nullptr)
    {
        const std::size_t offset = guardBytes + misalignment;
        std::vector<std::byte> image(offset + bytes + guardBytes, poison);
        if (contents != nullptr)
            std::copy_n(contents, bytes, &image[offset]);
        blocks_.push_back({Buffer::copyOf(testContext(), image.data(), image.size()), offset, bytes});
        return {blocks_.back().buffer.handle(), offset, {}};
    }

    void expectGuardsIntact() const
    {
        for (const auto& [buffer, offset, bytes] : blocks_)
        {
            std::vector<std::byte> image(buffer.bytes());
            readBuffer(testContext().queue(), buffer.handle(), 0, image.size(), image.data());
            std::fill_n(&image[offset], bytes, poison);
            EXPECT_EQ(std::count(image.begin(), image.end(), poison), image.size())
                << "a kernel wrote outside a tensor";
        }
    }

private:
    struct Block
    {
        Buffer buffer;
        std::size_t offset;
        std::size_t bytes;
    };
    static constexpr std::size_t guardBytes = 4096;
    static constexpr std::byte poison{0xff};

    std::vector<Block> blocks_;
};

struct Case
{
    ir::Graph graph;
    std::vector<HostTensor> inputs;
};

Case makeCase(const Build& build)
{
    Network network;
    const Value output = build(network);
    std::vector<HostTensor> inputs = network.inputs;
    return {std::move(network).finish({output}), std::move(inputs)};
}

/// Each run after the first must give the same bits.
std::vector<double> run(const Case& test, const Schedule& schedule, const Target& target,
                        const std::vector<exec::CompiledStep>& steps, int runs = 1)
{
    GuardedMemory memory;
    exec::Blueprint blueprint{schedule.storages, steps, {}};
    Workspace::Blocks workspace{{}, 1};
    for (const Storage& storage : schedule.storages)
    {
        const exec::Binding place = memory.add(storage.kind == Storage::Kind::Workspace ? storage.type.bytes() : 0, 0);
        blueprint.arena.slots.push_back({workspace.buffers.size(), place.offset});
        workspace.buffers.push_back(Buffer::adopt(place.buffer));
    }
    // Callers' tensors are aligned to one element and no more.
    exec::Bindings bindings;
    for (const HostTensor& input : test.inputs)
        bindings.inputs.push_back(memory.add(input.type.bytes(), byteSize(input.type.dtype), input.data.get()));
    const TensorType& type = test.graph[test.graph.outputs[0]].type;
    const exec::Binding output = bindings.outputs.emplace_back(memory.add(type.bytes(), byteSize(type.dtype)));

    exec::TableStore tables;
    exec::Plan plan(exec::withChains(blueprint, schedule, target), testContext(), tables);
    const QueueHandle queue = createProfilingQueue(testContext());
    const auto runOnce = [&] {
        Commands commands{queue.get()};
        plan.enqueue(commands, bindings, workspace);
        std::vector<std::byte> bytes(type.bytes());
        readBuffer(queue.get(), output.buffer, output.offset, bytes.size(), bytes.data());
        return bytes;
    };
    std::vector<std::byte> bytes = runOnce();
    // A chain's counters go on from one run to the next.
    int differing = 0;
    for (int run = 1; run < std::max(runs, target.chainsSteps() ? 2 : 1); ++run)
        differing += runOnce() != bytes ? 1 : 0;
    EXPECT_EQ(differing, 0) << "runs gave other bits than the first";
    memory.expectGuardsIntact();
    return HostTensor::fromBytes(type, std::move(bytes)).toReals();
}

std::vector<double> runChosen(const Case& test, const Target& target, int runs = 1)
{
    const Schedule schedule = passes::makeSchedule(test.graph, target);
    return run(test, schedule, target, exec::Blueprint::of(schedule, target).steps, runs);
}

/// Each primitive has a launch of its own.
std::vector<double> runPortable(const Case& test, Target target)
{
    target.device.hasTensorCores = target.device.hasWarpGroups = target.fuses = false;
    const Schedule schedule = passes::makeSchedule(test.graph, target);
    std::vector<exec::CompiledStep> steps;
    for (const Step& step : schedule.steps)
    {
        const kernels::Job job{step, schedule.storages, target};
        steps.push_back(exec::compileStep(job, kernels::candidatesFor(job).back()));
    }
    return run(test, schedule, target, steps);
}

/// The first target is FP32 with pinned sizes.
std::vector<Target> targetsOf(Family family)
{
    DeviceTraits device = nativeTraits();
    if (family == Family::Native && device.isCpu)
    {
        // The same on every machine, and no divisor of the usual sizes.
        device.computeUnits = 3;
        DeviceTraits otherCpu = device;
        otherCpu.vectorWidth = device.vectorWidth == 16 ? 4 : 16;
        otherCpu.hasByteProducts = false;
        return {{device, false, true}, {otherCpu, false, false}};
    }
    DeviceTraits older = device;
    older.hasAcquireFence = false;
    if (family == Family::Native)
        return {{older, false, true}, {device, true, true}, {device, true, false}};
    device.isCpu = false;
    device.hasTensorCores = device.hasWarpGroups = false;
    device.hasHalfArithmetic = true;
    static const bool multipliesHalves = exec::claimedTraits(testContext()).hasHalfArithmetic &&
                                         exec::passesProbe(testContext(), {device, true}, "gpu/gemm/half");
    device.hasHalfArithmetic = multipliesHalves;
    device.computeUnits = DeviceTraits{}.computeUnits;
    return {{device, false, true}, {device, true, false}};
}

double errorBound(const Target& target)
{
    return target.storesHalves ? 3e-3 : 1e-5;
}

std::string describe(const Target& target)
{
    return std::string(target.storesHalves ? "FP16" : "FP32") +
           (target.pinsSizes ? ", pinned sizes" : ", sizes as arguments");
}

} // namespace

HostTensor Network::random(const TensorType& type)
{
    std::uniform_real_distribution<double> uniform(-1, 1);
    std::vector<double> values(type.elements());
    std::generate(values.begin(), values.end(), [&] { return uniform(generator_) * (isFloat(type.dtype) ? 1 : 10); });
    return HostTensor::fromReals(type, values);
}

Value Network::inputOf(const HostTensor& tensor)
{
    inputs.push_back(tensor);
    return input({static_cast<int>(inputs.size()) - 1, {}}, tensor.type);
}

Value Network::randomInput(const Shape& shape, DType dtype)
{
    return inputOf(random({dtype, shape}));
}

Value Network::randomActivation(const Shape& shape)
{
    return elementwise(Op::Neg, {randomInput(shape)});
}

Value Network::randomConstant(const Shape& shape, DType dtype)
{
    return constant(random({dtype, shape}));
}

Value Network::convolve(Value input, int64_t filters, const Window& window, int64_t groups)
{
    Shape shape{filters, shapeOf(input)[1] / groups};
    for (const WindowAxis& axis : window)
        shape.push_back(axis.size);
    return convolution(input, randomConstant(shape, typeOf(input).dtype), {window, groups});
}

Value Network::attend(const Shape& queries, const Shape& values, std::optional<Value> bias)
{
    Shape keys = queries;
    *(keys.end() - 2) = queries.back();
    keys.back() = *(values.end() - 2);
    Value scores = matmul(withScalar(Op::Mul, randomActivation(queries), 3), randomActivation(keys));
    scores = withScalar(Op::Div, scores, std::sqrt(queries.back()));
    scores = bias ? elementwise(Op::Add, {scores, *bias}) : scores;
    return matmul(softmax(scores, static_cast<int>(queries.size()) - 1), randomActivation(values));
}

Value Network::standardize(Value input, int axis)
{
    const Value centred = elementwise(Op::Sub, {input, reduce(input, {Reduce::Kind::Mean, {axis}})});
    const Value variance = reduce(withScalar(Op::Pow, centred, 2), {Reduce::Kind::Mean, {axis}});
    return elementwise(Op::Div, {centred, elementwise(Op::Sqrt, {withScalar(Op::Add, variance, 0.01)})});
}

void KernelTest::expectCandidatesAgree(const std::string& kernel, const Build& build)
{
    const Case test = makeCase(build);
    const std::vector<Target> targets = targetsOf(GetParam());
    const std::vector<double> expected = runPortable(test, targets[0]);
    for (const Target& target : targets)
    {
        const Schedule schedule = passes::makeSchedule(test.graph, target);
        const std::vector<exec::CompiledStep> chosen = exec::Blueprint::of(schedule, target).steps;
        // A CPU's driver compiles slowly, so there the later targets try only the first that matches.
        const bool triesAll = &target == targets.data() || !nativeTraits().isCpu;
        int tried = 0;
        for (std::size_t step = 0; step < chosen.size(); ++step)
        {
            const kernels::Job job{schedule.steps[step], schedule.storages, target};
            for (const kernels::Candidate& candidate : kernels::candidatesFor(job))
            {
                if (candidate.name.find(kernel) == std::string::npos)
                    continue;
                SCOPED_TRACE(candidate.name + ", " + describe(target));
                std::vector<exec::CompiledStep> steps = chosen;
                steps[step] = exec::compileStep(job, candidate);
                EXPECT_LE(relativeError(run(test, schedule, target, steps), expected), errorBound(target));
                ++tried;
                if (!triesAll)
                    break;
            }
        }
        EXPECT_GT(tried, 0) << "no step has a '" << kernel << "' kernel with " << describe(target);
    }
}

void KernelTest::expectSameBitsInEveryRun(const Build& build)
{
    const Case test = makeCase(build);
    constexpr int runs = 10000;
    const std::vector<Target> targets = targetsOf(GetParam());
    // The targets run side by side, and so compete for the device.
    std::vector<std::future<std::vector<double>>> results;
    for (const Target& target : targets)
        results.push_back(std::async(std::launch::async, [&] { return runChosen(test, target, runs); }));
    const std::vector<double> expected = runPortable(test, targets[0]);
    for (std::size_t i = 0; i < targets.size(); ++i)
        EXPECT_LE(relativeError(results[i].get(), expected), errorBound(targets[i])) << describe(targets[i]);
}

void CpuKernelTest::SetUp()
{
    if (!nativeTraits().isCpu)
        GTEST_SKIP() << "the device is not a CPU";
}

Target CpuKernelTest::pinnedTarget()
{
    return targetsOf(Family::Native)[0];
}

void CpuKernelTest::expectAgreementOn(const std::vector<Target>& targets, const Build& build,
                                      const std::function<bool(const Schedule&)>& isAsMeant)
{
    const Case test = makeCase(build);
    const std::vector<double> expected = runPortable(test, targets[0]);
    for (const Target& target : targets)
    {
        EXPECT_TRUE(isAsMeant(passes::makeSchedule(test.graph, target)));
        EXPECT_LE(relativeError(runChosen(test, target), expected), errorBound(target)) << describe(target);
    }
}

bool KernelTest::hasTensorCores()
{
    return GetParam() == Family::Native && nativeTraits().hasTensorCores;
}

void KernelTest::expectOutput(const Build& build, const std::vector<double>& expected)
{
    const Case test = makeCase(build);
    for (const Target& target : targetsOf(GetParam()))
        EXPECT_LE(relativeError(runChosen(test, target), expected), errorBound(target)) << describe(target);
}

std::vector<double> evaluate(const Build& build, bool simplifies)
{
    Case test = makeCase(build);
    if (simplifies)
        test.graph = passes::simplify(test.graph);
    return runChosen(test, {nativeTraits(), false, true});
}

double relativeError(const std::vector<double>& actual, const std::vector<double>& expected)
{
    if (actual.size() != expected.size())
        return HUGE_VAL;
    double error = 0;
    double norm = 0;
    for (std::size_t i = 0; i < actual.size(); ++i)
    {
        error += std::pow(actual[i] - expected[i], 2);
        norm += std::pow(expected[i], 2);
    }
    return std::sqrt(error) / std::max(std::sqrt(norm), 0.02 * std::sqrt(expected.size()));
}

INSTANTIATE_TEST_SUITE_P(Kernels, KernelTest, testing::Values(Family::Native, Family::PortableGpu),
                         [](const auto& info) { return info.param == Family::Native ? "Native" : "PortableGpu"; });

INSTANTIATE_TEST_SUITE_P(Kernels, CpuKernelTest, testing::Values(Family::Native), [](const auto&) { return "Native"; });

TEST(Kernels, OnlyNvidiaGpusGetTensorCoreKernels)
{
    const Device& device = testContext().device();
    if (device.vendor.find("NVIDIA") == std::string::npos)
        EXPECT_FALSE(nativeTraits().hasTensorCores);
    else if (!nativeTraits().hasTensorCores)
        GTEST_SKIP() << device.name << " did not pass the probe, so its tensor-core kernels are not tested";
    else
        EXPECT_EQ(nativeTraits().hasWarpGroups, exec::claimedTraits(testContext()).hasWarpGroups);
}

} // namespace xmclrt::test
