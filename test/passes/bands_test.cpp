// Plays the turns of bands without a device, and checks that every line is where a step looks for it.
#include "kernels/harness.hpp"
#include "passes/schedule.hpp"

#include <set>

namespace xmclrt::test {
namespace {

using namespace ir;

Graph randomNetwork(std::mt19937& random)
{
    const auto upTo = [&](int64_t least, int64_t most) { return std::uniform_int_distribution(least, most)(random); };
    Network net;
    Value value = net.input({}, {DType::F32, {upTo(1, 3), 3, upTo(300, 900), 400}});
    value = net.convolve(value, 16, {{}, {}});
    for (int layer = 0; layer < 8 && net.shapeOf(value)[2] > 20; ++layer)
    {
        const int64_t channels = net.shapeOf(value)[1];
        const WindowAxis down{upTo(1, 5), upTo(1, 2), upTo(1, 2), upTo(0, 3), upTo(0, 3)};
        const Value deep = net.convolve(value, channels, {{5, 1, 1, 2, 2}, {}}, channels);
        switch (upTo(0, 3))
        {
        case 0: value = net.convolve(value, 8, {down, {}}); break;
        case 1: value = net.pool(value, {Pool::Kind::Max, {{3, 2, 1, 1, 0}, {}}, upTo(0, 1) == 1}); break;
        case 2: value = net.elementwise(Op::Add, {value, net.convolve(deep, channels, {{}, {}})}); break;
        default: value = net.concat({net.convolve(value, 8, {{}, {}}), net.convolve(deep, 8, {{}, {}})}, 1);
        }
    }
    return std::move(net).finish({value});
}

/// One thread's work in a band.
class Player
{
public:
    Player(const Schedule& schedule, const Band& band) : schedule_(schedule), band_(band) {}

    void operator()(const Band::Slide& slide)
    {
        std::set<Line> moved;
        for (const auto& [address, step, line] : present_[slide.storage])
            if (address >= slide.from && address < slide.from + slide.kept)
                moved.emplace(address - slide.from + slide.to, step, line);
        present_[slide.storage] = std::move(moved);
        shifts_[slide.storage] = slide.shift;
    }

    void operator()(const Band::Lines& lines)
    {
        const Step& step = schedule_.steps[lines.step];
        const std::vector<Operand> operands = operandsOf(step);
        const int64_t height = step.output.type.shape[2];
        for (int64_t line = lines.first; line < lines.end; ++line)
        {
            for (std::size_t i = 0; i + 1 < operands.size(); ++i)
                expectPresent(lines.step, operands[i], i < step.inputs.size() ? windowOf(step) : WindowAxis{},
                              line / height, line % height);
            const int64_t address = addressOf(step.output, line);
            present_[step.output.storage].emplace(address, lines.step, line);
            written.emplace(lines.step, line);
            if (shifts_.count(step.output.storage) != 0)
            {
                windowLines.emplace(step.output.storage, address);
                ASSERT_GE(address, 0);
                ASSERT_LE(address + pitchOf(step.output), schedule_.storages[step.output.storage].type.bytes());
            }
        }
    }

    std::set<std::pair<std::size_t, int64_t>> written;
    /// By storage and address.
    std::set<std::pair<int, int64_t>> windowLines;

private:
    /// Its address, the step that wrote it, and its number.
    using Line = std::tuple<int64_t, std::size_t, int64_t>;

    static WindowAxis windowOf(const Step& step)
    {
        const auto* pool = std::get_if<Pool>(&step.primitive);
        return pool != nullptr ? pool->window[0] : std::get<Convolution>(step.primitive).window[0];
    }
    static int64_t pitchOf(const Operand& image) { return image.addressing.strides[2] * 4; }

    int64_t addressOf(const Operand& image, int64_t line) const
    {
        return line * pitchOf(image) + (shifts_.count(image.storage) != 0 ? shifts_.at(image.storage) : 0);
    }

    void expectPresent(std::size_t reader, const Operand& image, const WindowAxis& down, int64_t item,
                       int64_t output) const
    {
        for (std::size_t writer = band_.firstStep; writer < reader; ++writer)
            for (int64_t tap = 0; tap < down.size && schedule_.steps[writer].output.storage == image.storage; ++tap)
                if (const int64_t y = output * down.stride - down.padBefore + tap * down.dilation;
                    y >= 0 && y < image.type.shape[2])
                {
                    const int64_t line = item * image.type.shape[2] + y;
                    ASSERT_EQ(present_.at(image.storage).count({addressOf(image, line), writer, line}), 1)
                        << "step " << reader << ", line " << line;
                }
    }

    const Schedule& schedule_;
    const Band& band_;
    /// These two are by storage.
    std::map<int, std::set<Line>> present_;
    std::map<int, int64_t> shifts_;
};

void checkBand(const Schedule& schedule, const Band& band)
{
    std::set<std::pair<std::size_t, int64_t>> written;
    std::set<std::pair<int, int64_t>> windowLines;
    for (const Band::Turns& turns : band.shares)
    {
        Player player(schedule, band);
        for (const auto& turn : turns)
            ASSERT_NO_FATAL_FAILURE(std::visit(player, turn));
        written.merge(player.written);
        windowLines.merge(player.windowLines);
        EXPECT_TRUE(player.windowLines.empty()) << "two threads share a window";
    }
    for (std::size_t step = band.firstStep; step < band.endStep; ++step)
    {
        const Operand& output = schedule.steps[step].output;
        const bool isWindow = schedule.storages[output.storage].type.rank() == 1;
        for (int64_t line = 0; !isWindow && line < output.type.shape[0] * output.type.shape[2]; ++line)
            ASSERT_EQ(written.count({step, line}), 1) << "step " << step << ", line " << line;
    }
}

TEST(Bands, EveryLineIsThereWhenItIsRead)
{
    std::size_t bands = 0;
    for (unsigned seed = 0; seed < 25; ++seed)
    {
        SCOPED_TRACE(seed);
        std::mt19937 random(seed);
        Target target;
        target.device.isCpu = true;
        target.device.computeUnits = static_cast<int>(1 + seed % 5);
        const Schedule schedule = passes::makeSchedule(randomNetwork(random), target);
        for (const auto& [first, band] : schedule.bands)
            checkBand(schedule, band);
        bands += schedule.bands.size();
    }
    EXPECT_GE(bands, 25);
}

} // namespace
} // namespace xmclrt::test
