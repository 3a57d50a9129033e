#include "passes/rounds.hpp"

#include <algorithm>

namespace xmclrt::passes {
namespace {

using namespace ir;

/// Moving steps forward lengthens lifetimes, at worst until no two tensors share memory.
bool mayReorder(const Schedule& schedule)
{
    constexpr std::size_t mostBytes = std::size_t{128} << 20;
    std::size_t bytes = 0;
    for (const Storage& storage : schedule.storages)
        bytes += storage.kind == Storage::Kind::Workspace ? storage.type.bytes() : 0;
    return bytes <= mostBytes;
}

double productsOf(const Step& step, const Schedule& schedule)
{
    const std::optional<int> axis = channelAxisOfLayer(step, schedule.storages);
    if (!axis)
        return 0;
    const int64_t pixels = step.output.type.elements() / step.output.type.shape[*axis];
    return static_cast<double>(pixels) * static_cast<double>(step.inputs[1].type.elements());
}

} // namespace

void formRounds(Schedule& schedule)
{
    const bool reorders = mayReorder(schedule);
    // Each element is written once, so only reading has to wait.
    std::vector<int> readableFrom(schedule.storages.size());
    std::multimap<int, Step> byRound;
    std::map<int, double> productsByRound;
    int round = 0;
    for (Step& step : schedule.steps)
    {
        const std::vector<Operand> operands = operandsOf(step);
        const auto firstWritten =
            operands.end() - std::max<std::ptrdiff_t>(static_cast<std::ptrdiff_t>(step.results.size()), 1);
        round = reorders ? 0 : round;
        for (auto read = operands.begin(); read != firstWritten; ++read)
            round = std::max(round, readableFrom[read->storage]);
        for (auto written = firstWritten; written != operands.end(); ++written)
            readableFrom[written->storage] = std::max(readableFrom[written->storage], round + 1);
        step.joinsRound = byRound.find(round) != byRound.end();
        productsByRound[round] += productsOf(step, schedule);
        byRound.emplace(round, std::move(step));
    }
    schedule.steps.clear();
    for (auto& [number, step] : byRound)
    {
        if (const double products = productsOf(step, schedule); products > 0)
            step.shareOfRound = products / productsByRound[number];
        schedule.steps.push_back(std::move(step));
    }
}

} // namespace xmclrt::passes
