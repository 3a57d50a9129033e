// The source of a chain, which needs no device.
#include "exec/plan.hpp"
#include "kernels/harness.hpp"
#include "kernels/scope.hpp"

#include <gmock/gmock.h>

namespace xmclrt::test {
namespace {

using testing::HasSubstr;

TEST(Scope, RenamesWhatATemplateDeclaresAndEndsItsMacros)
{
    const std::string scoped = kernels::inOwnScope("#define at(x) x\ntypedef float Sums[2];\n} Window;\n"
                                                   "INLINE WIDE(float) read(int step)\n    int local(1);\n",
                                                   "_7");
    for (const std::string name : {"Sums", "Window", "read"})
        EXPECT_THAT(scoped, HasSubstr("#define " + name + " " + name + "_7\n"));
    EXPECT_THAT(scoped, HasSubstr("#undef at\n"));
    EXPECT_THAT(scoped, testing::Not(HasSubstr("local_7")));
}

TEST(Chain, ManySmallLayersTakeOneLaunchWithFewArguments)
{
    constexpr int layers = 20;
    Network net;
    ir::Value value = net.randomInput({4, 32});
    for (int layer = 0; layer < layers; ++layer)
        value =
            net.elementwise(ir::Op::Add, {net.matmul(value, net.randomConstant({32, 32})), net.randomConstant({32})});
    const ir::Graph graph = std::move(net).finish({value});
    ir::Target target;
    target.device.hasTensorCores = true;

    const exec::Blueprint chained = exec::Blueprint::of(graph, target);
    ASSERT_EQ(chained.steps.size(), 1);
    EXPECT_EQ(chained.steps[0].rounds.size(), 1 + layers);
    // The input, the workspace, the output, the tables and the counters.
    EXPECT_EQ(chained.steps[0].launch.arguments.size(), 5);
    target.pinsSizes = false;
    EXPECT_EQ(exec::Blueprint::of(graph, target).steps.size(), 1 + layers);
}

} // namespace
} // namespace xmclrt::test
