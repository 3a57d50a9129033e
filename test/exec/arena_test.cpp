#include "device/helpers.hpp"
#include "exec/arena.hpp"

#include <random>

namespace xmclrt::exec {
namespace {

/// Step i writes storage i, and reads the storages that `sources` gives it.
ir::Schedule scheduleOf(const std::vector<int64_t>& bytes, const std::vector<int>& sources)
{
    ir::Schedule schedule;
    for (std::size_t i = 0; i < bytes.size(); ++i)
    {
        schedule.storages.push_back({ir::Storage::Kind::Workspace, {DType::U8, {bytes[i]}}, 0, {}});
        ir::Step& step = schedule.steps.emplace_back();
        step.name = "step " + std::to_string(i);
        step.output.storage = static_cast<int>(i);
        step.inputs.emplace_back().storage = sources[i];
    }
    return schedule;
}

TEST(Arena, AChainNeedsRoomForTwoTensors)
{
    const ArenaPlan plan = planArena(scheduleOf(std::vector<int64_t>(5, 1024), {0, 0, 1, 2, 3}), 1 << 20);
    EXPECT_THAT(plan.blockBytes, testing::ElementsAre(2048));
}

TEST(Arena, LiveTensorsNeverOverlapAndBlocksKeepToTheLimit)
{
    constexpr int steps = 60;
    constexpr int64_t limit = 16384;
    std::mt19937 generator(11);
    for (int trial = 0; trial < 50; ++trial)
    {
        std::vector<int64_t> bytes;
        std::vector<int> sources;
        std::vector<int> lastUse(steps);
        for (int step = 0; step < steps; ++step)
        {
            bytes.push_back(std::uniform_int_distribution<int64_t>(1, 5000)(generator));
            sources.push_back(std::uniform_int_distribution(0, step)(generator));
            lastUse[step] = lastUse[sources.back()] = step;
        }
        const ArenaPlan plan = planArena(scheduleOf(bytes, sources), limit);
        ASSERT_GT(plan.blockBytes.size(), 1);
        ASSERT_THAT(plan.blockBytes, testing::Each(testing::Le(limit)));
        for (int first = 0; first < steps; ++first)
        {
            const ir::WorkspacePlace& a = plan.slots[first];
            ASSERT_LE(a.offset + bytes[first], plan.blockBytes[a.block]);
            for (int second = first + 1; second <= lastUse[first]; ++second)
            {
                const ir::WorkspacePlace& b = plan.slots[second];
                ASSERT_TRUE(a.block != b.block || a.offset + bytes[first] <= b.offset ||
                            b.offset + bytes[second] <= a.offset);
            }
        }
    }
}

TEST(Arena, ATensorOverTheLimitIsNamed)
{
    EXPECT_THAT(
        [] {
            planArena(scheduleOf({10, 5000}, {0, 0}), 4096);
        },
        device_test::failsWith(ErrorCode::OutOfMemory, "'step 1'"));
}

} // namespace
} // namespace xmclrt::exec
