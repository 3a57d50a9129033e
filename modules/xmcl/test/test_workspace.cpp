// Where graphs keep their weights and their tensors, and how they are shared.
#include "test_precomp.hpp"

#include "layer.hpp"
#include "scratch.hpp"

#include <future>

namespace opencv_test {
namespace {

/// Three layers with weights of their own, whose sizes stay kernel arguments so that all such models share programs.
Ptr<Model> layersModel(int seed)
{
    OnnxWriter writer = OnnxWriter().input("x0", {DType::F32, {-1, 16}});
    for (int layer = 0; layer < 3; ++layer)
    {
        std::vector<double> weights(16 * 16);
        RNG(seed * 10 + layer).fill(weights, RNG::NORMAL, 0, 0.25);
        const std::string name = "x" + std::to_string(layer + 1);
        writer.initializer(name + ".weights", xmclrt::HostTensor::fromReals({DType::F32, {16, 16}}, weights))
            .node("MatMul", {"x" + std::to_string(layer), name + ".weights"}, {name});
    }
    return modelOf(writer.output("x3"));
}

Mat resultOf(const Ptr<Graph>& graph, InputArray input)
{
    Mat output;
    graph->run(input, output);
    return output;
}

/// In a context of its own, so that all memory in use is the test's.
class Xmcl_GraphMemory : public testing::Test
{
protected:
    const ocl::OpenCLExecutionContextScope scope{makeOtherContext()};
    const Ptr<Model> model = layersModel(1);
    const Mat input = randomArray({100, 16}, CV_32F);
    const Graph::Shapes shapes{{"x0", {100, 16}}};
};

TEST_F(Xmcl_GraphMemory, needs_are_told_without_allocating_or_compiling_and_are_what_a_load_takes)
{
    const Ptr<Graph> graph = Graph::create(model);
    xmcl_test::layer::resetCounters();
    const MemoryNeeds needs = graph->getMemoryNeeds(shapes);
    EXPECT_EQ(0, xmcl_test::layer::counters().allocations + xmcl_test::layer::counters().builds);
    EXPECT_EQ(std::vector<size_t>{6400}, needs.inputs);
    EXPECT_EQ(std::vector<size_t>{6400}, needs.outputs);
    EXPECT_GE(needs.weights, 3 * 1024U);
    EXPECT_EQ(2 * 6400U, needs.workspace);

    graph->load(shapes);
    EXPECT_GE(getMemoryInUse(), needs.workspace + 3 * 1024);
    EXPECT_LE(getMemoryInUse(), needs.workspace + needs.weights);
    EXPECT_TRUE(failsWith([&] { graph->getMemoryNeeds(); }, "input 'x0' open"));
}

TEST_F(Xmcl_GraphMemory, can_be_the_callers_own)
{
    // Where a vendor's kernels may be used, the needs are an upper bound.
    const xmcl_test::ScopedVariable portable("XMCL_PORTABLE", "1");
    const Mat expected = resultOf(Graph::create(model), input);
    const MemoryNeeds needs = Graph::create(model)->getMemoryNeeds(shapes);
    const auto graphIn = [&](size_t weights, size_t workspace) {
        GraphParams params;
        params.weightMemory = UMat(1, static_cast<int>(weights), CV_8U);
        params.workspace = Workspace::create(UMat(1, static_cast<int>(workspace), CV_8U));
        const Ptr<Graph> graph = Graph::create(model, params);
        graph->load(shapes);
        return graph;
    };
    const Ptr<Graph> graph = graphIn(needs.weights, needs.workspace);
    EXPECT_EQ(0U, getMemoryInUse());
    EXPECT_TRUE(isNear(resultOf(graph, input), expected));
    EXPECT_TRUE(
        failsWith([&] { graphIn(needs.weights - 1, needs.workspace); }, format("need %zu bytes", needs.weights)));
    EXPECT_TRUE(
        failsWith([&] { graphIn(needs.weights, needs.workspace - 1); }, format("of %zu bytes", needs.workspace)));
    EXPECT_TRUE(failsWith([&] { Workspace::create(UMat(2, 64, CV_8U).row(1)); }, "whole UMat"));
}

TEST_F(Xmcl_GraphMemory, graphs_of_one_model_share_weights_and_the_contexts_workspace)
{
    EXPECT_FALSE(getWorkspace());
    setWorkspace(Workspace::create());
    const Ptr<Graph> first = Graph::create(model), second = Graph::create(model);
    first->load(shapes);
    const size_t forOne = getMemoryInUse();
    second->load(shapes);
    EXPECT_EQ(forOne, getMemoryInUse());
    EXPECT_EQ(2 * 6400U, getWorkspace()->getSize());
}

TEST_F(Xmcl_GraphMemory, three_models_on_three_threads_share_the_largest_ones_workspace)
{
    GraphParams sharing;
    sharing.workspace = Workspace::create();
    size_t largest = 0;
    std::vector<std::function<int()>> drivers;
    for (const int rows : {500, 2000, 1000})
    {
        const Ptr<Model> own = layersModel(rows);
        const Mat values = randomArray({rows, 16}, CV_32F);
        const Mat alone = resultOf(Graph::create(own), values);
        const Ptr<Graph> graph = Graph::create(own, sharing);
        largest = std::max(largest, graph->getMemoryNeeds({{"x0", {rows, 16}}}).workspace);
        drivers.emplace_back([=, context = ocl::OpenCLExecutionContext::getCurrent().cloneWithNewQueue()] {
            context.bind();
            std::vector<Ptr<Future>> runs;
            for (int run = 0; run < 40; ++run)
                runs.push_back(graph->submit(values));
            return static_cast<int>(std::count_if(runs.begin(), runs.end(), [&](const Ptr<Future>& run) {
                Mat output;
                run->get(output);
                return !isNear(output, alone);
            }));
        });
    }
    std::vector<std::future<int>> wrongRuns;
    for (const auto& driver : drivers)
        wrongRuns.push_back(std::async(std::launch::async, driver));
    for (std::future<int>& wrong : wrongRuns)
        EXPECT_EQ(0, wrong.get());
    EXPECT_EQ(largest, sharing.workspace->getSize());
}

TEST_F(Xmcl_GraphMemory, a_budget_binds_its_own_context_only)
{
    GraphParams tight;
    tight.context = createContexts({getCurrentDevice()}, 40000).at(0);
    const Ptr<Graph> graph = Graph::create(model, tight);
    const Mat large = randomArray({1000, 16}, CV_32F);
    EXPECT_EQ(ERROR_OUT_OF_MEMORY, errorCodeOf([&] { resultOf(graph, large); }));
    EXPECT_TRUE(isNear(resultOf(graph, input), resultOf(Graph::create(model), input)));
    EXPECT_GT(getMemoryInUse(tight.context.getContext()), 0U);
    EXPECT_EQ(0U, getMemoryInUse());

    setMemoryBudget(0, tight.context.getContext());
    EXPECT_TRUE(isNear(resultOf(graph, large), resultOf(Graph::create(model), large)));
}

TEST_F(Xmcl_GraphMemory, a_graph_with_a_context_leaves_the_callers_thread_as_it_was)
{
    GraphParams params;
    params.context = ocl::OpenCLExecutionContext::getCurrent();
    withoutOpenCVDevice([&] {
        Graph::create(model, params)->load(shapes);
        EXPECT_FALSE(ocl::useOpenCL());
        EXPECT_TRUE(ocl::OpenCLExecutionContext::getCurrentRef().empty());
    });
}

TEST_F(Xmcl_GraphMemory, a_published_graph_is_taken_as_it_is_loaded_and_outlasts_its_withdrawal)
{
    Ptr<Graph> graph = Graph::create(model);
    const Mat expected = resultOf(graph, input);
    graph->publish(7);
    EXPECT_TRUE(failsWith([&] { graph->publish(7); }, "already published"));
    graph.reset();

    const size_t loaded = getMemoryInUse();
    Ptr<Graph> taken = Graph::take(7);
    taken->load(shapes);
    EXPECT_GT(loaded, 0U);
    EXPECT_EQ(loaded, getMemoryInUse());
    {
        const ocl::OpenCLExecutionContextScope elsewhere(makeOtherContext());
        EXPECT_TRUE(isNear(resultOf(Graph::take(7), input), expected));
        const Ptr<Graph> takenElsewhere = Graph::take(7);
        takenElsewhere->load(shapes);
        EXPECT_EQ(0U, getMemoryInUse());
    }
    Ptr<Future> running = taken->submit(input);
    Graph::withdraw(7);
    EXPECT_TRUE(failsWith([] { Graph::take(7); }, "no graph is published under the id 7"));
    EXPECT_TRUE(isNear(resultOf(taken, input), expected));
    running.reset();
    taken.reset();
    EXPECT_EQ(0U, getMemoryInUse());
}

TEST_F(Xmcl_GraphMemory, a_graph_with_its_own_queue_runs_after_the_callers_work)
{
    GraphParams params;
    params.context = ocl::OpenCLExecutionContext::getCurrent().cloneWithNewQueue();
    const Ptr<Graph> graph = Graph::create(model, params);
    UMat onDevice;
    input.copyTo(onDevice);
    graph->submit(onDevice)->wait();
    QueueGate gate;
    const Ptr<Future> future = graph->submit(onDevice);
    EXPECT_FALSE(future->waitFor(50));
    gate.open();
    future->wait();
}

#ifdef XMCL_STANDALONE
TEST(Xmcl_Ownership, no_opencl_object_outlives_its_owners)
{
    const auto useEverything = [] {
        const ocl::OpenCLExecutionContextScope scope(createContexts({getCurrentDevice()}).at(0));
        setWorkspace(Workspace::create(UMat(1, 4096, CV_8U)));
        setWorkspace(Workspace::create());
        const UMat shared = createSharedUMat({1, 2, 3}, CV_32F);
        randomArray({1, 2, 3}, CV_32F).copyTo(HostView(shared, ACCESS_WRITE).mat());
        const Ptr<Graph> graph = Graph::create(modelWithCustomOperator());
        std::vector<UMat> outputs;
        graph->submit(shared)->get(outputs);
        graph->run(shared, outputs);
        graph->submit(shared)->onCompletion([](const Ptr<Future>&) {});
        Kernel::create(Program::fromSource("kernel void nothing() {}"), "nothing")->launch({1}, {});
        MemoryView::createShared({4}, CV_8U);
    };
    ocl::finish();
    const xmcl_test::layer::References before = xmcl_test::layer::references();
    useEverything();
    EXPECT_TRUE(eventually([&] { return xmcl_test::layer::referencesAddedSince(before).empty(); }))
        << xmcl_test::layer::referencesAddedSince(before);

    // A UMat would not do, since it may come from OpenCV's pool.
    const ocl::Queue leak(ocl::Context::getDefault());
    EXPECT_NE("", xmcl_test::layer::referencesAddedSince(before));
}
#endif

} // namespace
} // namespace opencv_test
