#include "kernels/cpu/chain.hpp"

#include "ir/tensor_of.hpp"
#include "kernels/scope.hpp"
#include "kernels/spelling.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace xmclrt::kernels {
namespace {

using namespace ir;

/// The lengths of the structures in opencl/cpu/chain.cl, without what follows them.
constexpr int64_t jobWords = 4;
constexpr int64_t commandWords = 4;
constexpr std::size_t counterBytes = 128;
/// What State holds between its rounds and the threads' counters.
constexpr std::size_t sharedStateBytes = 4 * counterBytes;
/// Enough for a fast thread to relieve a slow one.
constexpr int64_t jobsPerThread = 4;

} // namespace

void CpuChain::Call::appendTo(Words& job, int64_t first, int64_t end, const std::map<int, int64_t>& shifts) const
{
    job.insert(job.end(), {commandWords + static_cast<int64_t>(offsets.size()), kind, first, end});
    for (std::size_t i = 0; i < offsets.size(); ++i)
        job.push_back(offsets[i] + (shifts.count(storages[i]) != 0 ? shifts.at(storages[i]) : 0));
}

CpuChain::CpuChain(const Schedule& schedule, const std::vector<WorkspacePlace>& places, int threads)
    : schedule_(schedule), arguments_(schedule.storages, places), scripts_(threads)
{
}

CpuChain::Call CpuChain::callOf(const std::string& function, const std::vector<KernelArgument>& arguments,
                                const std::string& context)
{
    Call call;
    std::string statement = function + "(";
    for (const KernelArgument& argument : arguments)
    {
        const auto readFromCommand = [&](int64_t offset) {
            const auto* place = std::get_if<StorageArgument>(&argument);
            call.storages.push_back(place != nullptr ? place->storage : -1);
            call.offsets.push_back(offset);
            return fmt::format("offset({})", call.offsets.size() - 1);
        };
        for (const std::string& text : arguments_.pass(argument, readFromCommand))
            statement += text + ", ";
    }
    call.kind = kinds_.try_emplace(statement + context + "command->first, command->end);", kinds_.size()).first->second;
    return call;
}

CpuChain::Call CpuChain::callOf(const Launch& launch, bool isInBand)
{
    const auto [part, isNew] = parts_.try_emplace(defines({{"IS_IN_BAND", isInBand ? "1" : "0"}}) + launch.source,
                                                  fmt::format("_{}", parts_.size()));
    if (isNew)
        definitions_ += inOwnScope(part->first + sourceOf({"cpu/part.cl"}), part->second);
    scratchBytes_ = std::max(scratchBytes_, launch.scratchBytes);
    return callOf("run_part" + part->second, launch.arguments, "scratch, ");
}

void CpuChain::addRound(const std::vector<Words>& jobs)
{
    const auto count = static_cast<int64_t>(jobs.size());
    ++rounds_;
    for (std::size_t i = 0; i < jobs.size(); ++i)
    {
        Words& script = scripts_[i * scripts_.size() / std::max(jobs.size(), scripts_.size())];
        script.insert(script.end(), {jobWords + static_cast<int64_t>(jobs[i].size()), jobs_, jobs_ + count, rounds_});
        script.insert(script.end(), jobs[i].begin(), jobs[i].end());
    }
    jobs_ += count;
}

void CpuChain::addStep(const Launch& launch)
{
    const Call call = callOf(launch, false);
    const int64_t count = std::min(launch.groupCount, jobsPerThread * static_cast<int64_t>(scripts_.size()));
    std::vector<Words> jobs(count);
    for (int64_t job = 0; job < count; ++job)
        call.appendTo(jobs[job], launch.groupCount * job / count, launch.groupCount * (job + 1) / count);
    addRound(jobs);
}

void CpuChain::addBand(const Band& band, const std::vector<const Launch*>& launches)
{
    std::vector<Call> calls;
    calls.reserve(launches.size());
    for (const Launch* launch : launches)
        calls.push_back(callOf(*launch, true));

    std::vector<Words> jobs;
    for (const Band::Turns& turns : band.shares)
    {
        Words& job = jobs.emplace_back();
        std::map<int, int64_t> shifts;
        for (const auto& turn : turns)
            if (const auto* lines = std::get_if<Band::Lines>(&turn))
            {
                const Shape& shape = schedule_.steps[lines->step].output.type.shape;
                const std::size_t member = lines->step - band.firstStep;
                const int64_t rowsPerLine = launches[member]->cpuRows / (shape[0] * shape[Band::lineAxis]);
                calls[member].appendTo(job, lines->first * rowsPerLine, lines->end * rowsPerLine, shifts);
            }
            else
            {
                const auto& slide = std::get<Band::Slide>(turn);
                shifts[slide.storage] = slide.shift;
                if (slide.kept > 0 && slide.from != slide.to)
                    callOf("slide_window", {StorageArgument{slide.storage, slide.to}}, "")
                        .appendTo(job, slide.from - slide.to, slide.kept);
            }
    }
    addRound(jobs);
}

Launch CpuChain::finish() const
{
    Words script(scripts_.size());
    for (std::size_t thread = 0; thread < scripts_.size(); ++thread)
    {
        script[thread] = static_cast<int64_t>(script.size());
        script.insert(script.end(), scripts_[thread].begin(), scripts_[thread].end());
        // An empty job that never may start ends it.
        script.insert(script.end(), {jobWords, INT64_MAX, 0, 0});
    }
    std::string cases;
    for (const auto& [statement, kind] : kinds_)
        cases += fmt::format("\\\n    case {}: {} break;", kind, statement);

    const std::string macros = defines({{"THREADS", std::to_string(scripts_.size())},
                                        {"ROUNDS", std::to_string(rounds_)},
                                        {"JOBS", std::to_string(jobs_)},
                                        {"CHAIN_PARAMETERS", arguments_.parameters()},
                                        {"CHAIN_ARGUMENTS", arguments_.names()},
                                        {"RUN_COMMAND", cases}});
    Launch chain{sourceOf({"common/alone.cl"}) + definitions_ + macros +
                     (rounds_ > 1 ? sourceOf({"cpu/threads.cl"}) : "") + sourceOf({"cpu/chain.cl"}),
                 arguments_.values(), static_cast<int64_t>(scripts_.size()), 1, scratchBytes_};
    chain.arguments.emplace_back(tableOf(vectorOf(DType::I64, std::move(script))));
    chain.arguments.emplace_back(
        OwnMemory{(1 + rounds_) * sizeof(RoundRecord) + sharedStateBytes + scripts_.size() * counterBytes});
    chain.arguments.emplace_back(LocalArray{static_cast<std::size_t>(scratchBytes_)});
    chain.isWhole = true;
    return chain;
}

} // namespace xmclrt::kernels
