#include "exec/repeated_plan.hpp"
#include "exec/target.hpp"
#include "kernels/harness.hpp"

namespace xmclrt::test {
namespace {

TEST(RepeatedPlan, EachSetGetsItsOwnResultAndNoOtherIsWritten)
{
    // More than one launch takes, and not a multiple of that.
    constexpr int sets = 37;
    constexpr std::size_t bytes = 2 * sizeof(float);
    const std::shared_ptr<Context> context = Context::open(selectDevice(""));
    Network net;
    const ir::Value offsets = net.constant(HostTensor::fromReals({DType::F32, {2}}, {0.5, 0.25}));
    const ir::Value sum = net.elementwise(ir::Op::Add, {net.randomInput({2}), offsets});
    exec::RepeatedPlan plan(exec::Blueprint::of(std::move(net).finish({sum}), {exec::claimedTraits(*context)}),
                            context);

    std::vector<float> results(2 * std::size_t{sets + 1}, -1);
    std::vector<float> expected = results;
    const Buffer output = Buffer::copyOf(*context, results.data(), (sets + 1) * bytes);
    std::vector<Buffer> inputs;
    std::vector<exec::Bindings> bindings(sets);
    std::vector<const exec::Bindings*> all;
    for (std::size_t set = 0; set < sets; ++set)
    {
        const std::vector<float> pair(2, static_cast<float>(set));
        bindings[set] = {{{inputs.emplace_back(Buffer::copyOf(*context, pair.data(), bytes)).handle()}},
                         {{output.handle(), set * bytes}}};
        all.push_back(&bindings[set]);
        expected[2 * set] = pair[0] + 0.5F;
        expected[2 * set + 1] = pair[1] + 0.25F;
    }
    Commands commands{context->queue()};
    plan.enqueue(commands, all);
    readBuffer(commands.queue, output.handle(), 0, output.bytes(), results.data());
    EXPECT_EQ(results, expected);
}

} // namespace
} // namespace xmclrt::test
