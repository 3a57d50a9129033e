// Times every kernel candidate for every launch of a model, in place, and shows what the rules of choice lose.
#include "exec/lowering.hpp"
#include "exec/plan.hpp"
#include "exec/target.hpp"
#include "passes/schedule.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <set>

namespace {

using namespace xmclrt;

class Trial
{
public:
    Trial(const Model& model, int64_t batch, Precision precision)
        : context_(Context::open(selectDevice(""))),
          target_(exec::targetFor(exec::traitsOf(*context_, precision), precision, true))
    {
        exec::Signature signature;
        for (const TensorInfo& input : model.info().inputs)
        {
            TensorType type = input.type;
            type.shape.at(0) = batch;
            signature.push_back(exec::tensorSignature(input, type, {}));
            bindings_.inputs.push_back(randomTensor(type));
            bindings_.inputs.resize(signature.size() * exec::partsPerInput);
        }
        const ir::Graph graph = exec::lower(model, signature, {}, {}).graph;
        for (const ir::Value output : graph.outputs)
            bindings_.outputs.push_back(randomTensor(graph[output].type));
        // The steps of a band cannot be timed apart.
        ir::Target withoutBands = target_;
        withoutBands.pinsSizes = !target_.device.isCpu;
        schedule_ = passes::makeSchedule(graph, withoutBands);
        for (const ir::Step& step : schedule_.steps)
            candidates_.push_back(kernels::candidatesFor({step, schedule_.storages, target_}));
        fmt::print(stderr, "device: {}\n", context_->device().name);
    }

    /// The names of the candidates that compete with a launch's first. The portable kernels are too slow to try.
    std::set<std::string> rivals() const
    {
        std::set<std::string> names;
        for (const kernels::Candidates& candidates : candidates_)
            for (const kernels::Candidate& candidate : candidates)
                if (familyOf(candidate) == familyOf(candidates.front()) && &candidate != &candidates.back())
                    names.insert(candidate.name);
        return names;
    }

    /// With the named candidate wherever it applies, and the first elsewhere.
    std::vector<LaunchProfile> profile(const std::string& forced)
    {
        exec::Plan plan(exec::Blueprint::of(schedule_, target_, forced), *context_, tables_);
        const QueueHandle queue = createProfilingQueue(*context_);
        std::vector<LaunchProfile> launches;
        workspace_.use(*context_, queue.get(), plan.blockBytes(), [&](const Workspace::Blocks& blocks) {
            launches = plan.profile(queue.get(), bindings_, blocks);
        });
        return launches;
    }

    /// Such as "64x3x7x7 to 1x64x112x112".
    std::string shapes(std::size_t launch) const
    {
        const ir::Step& step = schedule_.steps[launch];
        return fmt::format("{} to {}", step.inputs.empty() ? "-" : toString(step.inputs.back().type.shape),
                           toString(step.output.type.shape));
    }

private:
    static std::string familyOf(const kernels::Candidate& candidate)
    {
        return candidate.name.substr(0, candidate.name.find(' '));
    }

    exec::Binding randomTensor(const TensorType& type)
    {
        std::vector<double> values(type.elements());
        std::generate(values.begin(), values.end(), [&] { return std::normal_distribution<>()(generator_); });
        buffers_.push_back(Buffer::copyOf(*context_, HostTensor::fromReals(type, values).data.get(), type.bytes()));
        return {buffers_.back().handle(), 0, {}};
    }

    std::shared_ptr<Context> context_;
    ir::Target target_;
    std::mt19937 generator_{1};
    std::vector<Buffer> buffers_;
    exec::Bindings bindings_;
    ir::Schedule schedule_;
    std::vector<kernels::Candidates> candidates_;
    exec::TableStore tables_;
    Workspace workspace_;
};

void compareCandidates(Trial& trial)
{
    const std::vector<LaunchProfile> chosen = trial.profile("");
    std::vector<LaunchProfile> best = chosen;
    fmt::print("launch,shapes,kernel,chosen,microseconds\n");
    for (const std::string& name : trial.rivals())
    {
        const std::vector<LaunchProfile> launches = trial.profile(name);
        for (std::size_t i = 0; i < launches.size(); ++i)
        {
            if (launches[i].kernel != name)
                continue;
            fmt::print("{},{},{},{:d},{:.2f}\n", i, trial.shapes(i), name, name == chosen[i].kernel,
                       launches[i].seconds * 1e6);
            best[i].seconds = std::min(best[i].seconds, launches[i].seconds);
        }
    }
    const auto milliseconds = [](const std::vector<LaunchProfile>& launches) {
        return std::accumulate(launches.begin(), launches.end(), 0.0,
                               [](double sum, const LaunchProfile& launch) { return sum + launch.seconds * 1e3; });
    };
    fmt::print(stderr, "as chosen: {:.3f} ms; the best of each launch: {:.3f} ms\n", milliseconds(chosen),
               milliseconds(best));
}

} // namespace

int main(int argc, char** argv)
{
    const std::vector<std::string> words(argv, argv + argc);
    if (words.size() != 4 || (words[3] != "fp32" && words[3] != "fp16"))
    {
        fmt::print(stderr, "usage: {} MODEL BATCH fp32|fp16 > times.csv\n", words[0]);
        return 2;
    }
    try
    {
        Trial trial(*Model::fromFile(words[1]), std::stoi(words[2]),
                    words[3] == "fp16" ? Precision::FP16 : Precision::FP32);
        compareCandidates(trial);
    }
    catch (const std::exception& error)
    {
        fmt::print(stderr, "{}\n", error.what());
        return 1;
    }
}
