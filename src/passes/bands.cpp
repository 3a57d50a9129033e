#include "passes/bands.hpp"

#include "passes/lines.hpp"

#include <set>

namespace xmclrt::passes {
namespace {

using namespace ir;

constexpr std::size_t mostSteps = 12;
/// Each may be a kernel argument of its own.
constexpr std::size_t mostOperands = 56;
/// What the windows of one thread may take of its level-2 cache, together with the weights.
constexpr int64_t cacheBytes = 768 << 10;
/// Nothing is gained on an image of which one thread's part is no larger than this.
constexpr int64_t residentBytes = 1 << 20;
/// Times are counted in bytes that move within the cache.
constexpr double costOfByteFromAfar = 3;
constexpr double costOfProduct = 0.8;
constexpr double costOfTurn = 8192;

/// The first and the last step that touch each storage.
std::vector<std::pair<std::size_t, std::size_t>> lifetimesOf(const Schedule& schedule)
{
    std::vector<std::pair<std::size_t, std::size_t>> lifetimes(schedule.storages.size(), {schedule.steps.size(), 0});
    for (std::size_t step = 0; step < schedule.steps.size(); ++step)
        for (const Operand& operand : operandsOf(schedule.steps[step]))
            lifetimes[operand.storage] = {std::min(lifetimes[operand.storage].first, step), step};
    return lifetimes;
}

int64_t lineBytesOf(const TensorType& image)
{
    return image.shape[1] * image.shape[3] * static_cast<int64_t>(byteSize(image.dtype));
}

/// Consecutive steps that could be one band. Its images are cut alike into *slices*, one for each line of the lowest.
class Run
{
public:
    Run(const Schedule& schedule, const Target& target, std::size_t first)
        : schedule_(schedule), target_(target), first_(first)
    {
    }

    std::size_t end() const { return first_ + reads_.size(); }

    /// Takes the next step, unless that needs more than some lines of what the others write.
    bool grow(const std::vector<std::pair<std::size_t, std::size_t>>& lifetimes)
    {
        if (end() == schedule_.steps.size() || !worksByLines(schedule_.steps[end()], schedule_, target_))
            return false;
        const Step& step = schedule_.steps[end()];
        const Shape& shape = step.output.type.shape;
        const std::vector<Operand> operands = operandsOf(step);
        std::map<std::size_t, int> reads;
        for (std::size_t i = 0; i + 1 < operands.size(); ++i)
            if (const int storage = operands[i].storage; isInLines_.count(storage) != 0)
            {
                if (!isInLines_[storage] || !liesInLines(operands[i], schedule_.storages[storage]))
                    return false;
                reads[i] = storage;
            }
        operands_ += operands.size();
        if (shape[0] != at(0).output.type.shape[0] || operands_ > mostOperands)
            return false;

        reads_.push_back(std::move(reads));
        isInLines_.try_emplace(step.output.storage, true).first->second &=
            liesInLines(step.output, schedule_.storages[step.output.storage]);
        slices_ = std::min(slices_, shape[lineAxis]);
        for (const auto& [storage, isInLines] : isInLines_)
            if (isInLines && schedule_.storages[storage].kind == Storage::Kind::Workspace &&
                lifetimes[storage].first >= first_ && lifetimes[storage].second < end())
                windows_.insert(storage);
        return true;
    }

    /// The time that one thread saves. It is not positive if a band would not pay.
    double gain() const
    {
        const int64_t perTurn = slicesPerTurn();
        if (perTurn == 0)
            return 0;
        const auto threads = static_cast<double>(target_.device.computeUnits);
        double gain = 0;
        for (const int storage : windows_)
            if (const double part = static_cast<double>(schedule_.storages[storage].type.bytes()) / threads;
                part > residentBytes)
                gain += 2 * part * costOfByteFromAfar;

        const std::vector<LineRange> halos = haloOfSlice();
        const double turns = static_cast<double>(images() * slices_) / threads / static_cast<double>(perTurn);
        for (std::size_t i = 0; i < reads_.size(); ++i)
        {
            const TensorType& type = at(i).output.type;
            const auto lineBytes = static_cast<double>(lineBytesOf(type));
            const double products = std::holds_alternative<Convolution>(at(i).primitive)
                                        ? static_cast<double>(type.shape[3] * at(i).inputs[1].type.elements())
                                        : 0;
            const auto halo = static_cast<double>(halos[i].count());
            // A halo is computed by both neighbours, and copied at each turn.
            gain -= halo * (products * costOfProduct + 2 * lineBytes) * (1 - 1 / threads) +
                    turns * (halo * lineBytes + costOfTurn);
        }
        return gain;
    }

    /// Also gives the bytes that each window needs for all threads.
    std::pair<Band, std::map<int, int64_t>> plan() const
    {
        const int64_t all = images() * slices_;
        const int64_t threads = std::min<int64_t>(target_.device.computeUnits, all);
        Band band{first_, end(), std::vector<Band::Turns>(threads)};
        std::map<int, int64_t> taken;
        for (int64_t thread = 0; thread < threads; ++thread)
        {
            const std::map<int, int64_t> starts = taken;
            const LineRange own{all * thread / threads, all * (thread + 1) / threads};
            for (int64_t image = own.first / slices_; image * slices_ < own.end; ++image)
                walk(image,
                     {std::max<int64_t>(own.first - image * slices_, 0), std::min(own.end - image * slices_, slices_)},
                     starts, taken, band.shares[thread]);
        }
        return {std::move(band), std::move(taken)};
    }

private:
    const Step& at(std::size_t member) const { return schedule_.steps[first_ + member]; }
    int64_t images() const { return at(0).output.type.shape[0]; }

    LineRange linesOf(std::size_t member, const LineRange& slices) const
    {
        const int64_t lines = at(member).output.type.shape[lineAxis];
        return {lines * slices.first / slices_, lines * slices.end / slices_};
    }

    /// The lines of each step that it takes to finish these slices of all that lives on after the band.
    std::vector<LineRange> linesFor(const LineRange& slices) const
    {
        std::vector<LineRange> lines(reads_.size());
        std::map<int, LineRange> wanted;
        for (std::size_t i = lines.size(); i-- > 0;)
        {
            const int written = at(i).output.storage;
            lines[i] = wanted[written].with(windows_.count(written) != 0 ? LineRange{} : linesOf(i, slices));
            for (const auto& [operand, storage] : reads_[i])
                wanted[storage] = wanted[storage].with(linesRead(at(i), operand, lines[i]));
        }
        return lines;
    }

    /// For each step, as many lines as it needs beyond one slice in the middle.
    std::vector<LineRange> haloOfSlice() const
    {
        const LineRange middle{slices_ / 2, slices_ / 2 + 1};
        std::vector<LineRange> lines = linesFor(middle);
        for (std::size_t i = 0; i < lines.size(); ++i)
            lines[i].end -= linesOf(i, middle).count();
        return lines;
    }

    /// Zero if not even one slice fits the cache.
    int64_t slicesPerTurn() const
    {
        int64_t room = cacheBytes;
        int64_t perSlice = 0;
        const std::vector<LineRange> halos = haloOfSlice();
        for (std::size_t i = 0; i < reads_.size(); ++i)
        {
            const int64_t lineBytes = lineBytesOf(at(i).output.type);
            perSlice += lineBytes * divideUp(at(i).output.type.shape[lineAxis], slices_);
            room -= lineBytes * std::min<int64_t>(halos[i].count(), 4);
            if (std::holds_alternative<Convolution>(at(i).primitive))
                room -= static_cast<int64_t>(at(i).inputs[1].type.bytes());
        }
        return std::clamp<int64_t>(room / perSlice, 0, slices_);
    }

    /// The lines of each window that steps at these lines touch now or later, and the end of those that are there.
    std::map<int, std::pair<LineRange, int64_t>> contentsFor(const std::vector<LineRange>& turn,
                                                             const std::vector<LineRange>& whole) const
    {
        std::map<int, std::pair<LineRange, int64_t>> contents;
        for (const int storage : windows_)
            contents[storage] = {{INT64_MAX, 0}, 0};
        for (std::size_t i = 0; i < turn.size(); ++i)
        {
            if (const auto window = contents.find(at(i).output.storage);
                window != contents.end() && whole[i].count() > 0)
            {
                auto& [held, written] = window->second;
                held = {std::min(held.first, turn[i].first), std::max(held.end, turn[i].end)};
                written = std::max(written, turn[i].first > whole[i].first ? turn[i].first : 0);
            }
            for (const auto& [operand, storage] : reads_[i])
                if (const LineRange read = linesRead(at(i), operand, {turn[i].first, whole[i].end});
                    read.count() > 0 && contents.count(storage) != 0)
                    contents[storage].first.first = std::min(contents[storage].first.first, read.first);
        }
        return contents;
    }

    /// Adds the turns for some slices of one image. The thread's windows begin at `starts`, and reach up to `taken`.
    void walk(int64_t image, const LineRange& slices, std::map<int, int64_t> starts, std::map<int, int64_t>& taken,
              Band::Turns& turns) const
    {
        constexpr int64_t cacheLine = 64;
        const std::vector<LineRange> whole = linesFor(slices);
        std::vector<LineRange> turn(whole.size());
        std::transform(whole.begin(), whole.end(), turn.begin(), [](LineRange all) {
            return LineRange{all.first, all.first};
        });
        std::map<int, int64_t> topLines;
        const int64_t count = divideUp(slices.count(), slicesPerTurn());
        for (int64_t number = 1; number <= count; ++number)
        {
            const std::vector<LineRange> soFar =
                linesFor({slices.first, slices.first + slices.count() * number / count});
            for (std::size_t i = 0; i < turn.size(); ++i)
                turn[i] = {turn[i].end, std::max(turn[i].end, soFar[i].end)};
            for (const auto& [storage, contents] : contentsFor(turn, whole))
            {
                const auto& [held, written] = contents;
                if (held.count() == 0)
                    continue;
                const TensorType& type = schedule_.storages[storage].type;
                const int64_t pitch = lineBytesOf(type);
                const int64_t start = starts[storage];
                turns.emplace_back(Band::Slide{storage, start + (held.first - topLines[storage]) * pitch, start,
                                               LineRange{held.first, written}.count() * pitch,
                                               start - (image * type.shape[lineAxis] + held.first) * pitch});
                topLines[storage] = held.first;
                taken[storage] = std::max(taken[storage], roundUp(start + held.count() * pitch, cacheLine));
            }
            for (std::size_t i = 0; i < turn.size(); ++i)
                if (const int64_t above = image * at(i).output.type.shape[lineAxis]; turn[i].count() > 0)
                    turns.emplace_back(Band::Lines{first_ + i, above + turn[i].first, above + turn[i].end});
        }
    }

    const Schedule& schedule_;
    const Target& target_;
    std::size_t first_;
    /// For each step, by operand: the storages that it reads and that earlier ones in the run write.
    std::vector<std::map<std::size_t, int>> reads_;
    /// For each storage that is written: whether all that is written lies in its lines.
    std::map<int, bool> isInLines_;
    std::set<int> windows_;
    int64_t slices_ = INT64_MAX;
    std::size_t operands_ = 0;
};

} // namespace

void formBands(Schedule& schedule, const Target& target)
{
    const auto lifetimes = lifetimesOf(schedule);
    // Backwards: the most that the steps from each on can gain, and where the first of their runs then ends.
    const std::size_t count = schedule.steps.size();
    std::vector<double> gains(count + 1);
    std::vector<std::size_t> ends(count);
    for (std::size_t first = count; first-- > 0;)
    {
        gains[first] = gains[first + 1];
        ends[first] = first + 1;
        for (Run run(schedule, target, first); run.end() - first < mostSteps && run.grow(lifetimes);)
            if (const double gain = run.gain() + gains[run.end()]; gain > gains[first])
            {
                gains[first] = gain;
                ends[first] = run.end();
            }
    }

    std::map<int, int64_t> windowBytes;
    for (std::size_t first = 0; first < count; first = ends[first])
    {
        if (ends[first] == first + 1)
            continue;
        Run run(schedule, target, first);
        while (run.end() < ends[first] && run.grow(lifetimes))
            schedule.steps[run.end() - 1].joinsRound = run.end() - 1 > first;
        auto [band, bytes] = run.plan();
        schedule.bands[first] = std::move(band);
        windowBytes.merge(bytes);
    }
    for (const auto& [storage, bytes] : windowBytes)
    {
        TensorType& type = schedule.storages[storage].type;
        type.shape = {bytes / static_cast<int64_t>(byteSize(type.dtype))};
    }
}

} // namespace xmclrt::passes
