#include "layer.hpp"
#include "onnx_writer.hpp"
#include "scratch.hpp"
#include "xmclrt/xmclrt.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <future>
#include <random>
#include <thread>

namespace xmclrt::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Four = std::array<float, 4>;

#define MUST(call) ASSERT_EQ(call, XMCL_OK) << xmcl_last_error()

constexpr xmcl_tensor_type fourFloats{XMCL_FLOAT32, 1, {4}};
constexpr const char* scaleSource = R"(
    kernel void scale(XMCL_ARRAY(float, x), XMCL_ARRAY(float, y), float factor)
    {
        XMCL_ELEMENT(y, get_global_id(0)) = factor * XMCL_ELEMENT(x, get_global_id(0));
    })";

xmcl_status inferScale(xmcl_node* node, void* /*unused*/)
{
    const xmcl_tensor_type* inputs = nullptr;
    const double* numbers = nullptr;
    const char* sign = nullptr;
    size_t count = 0;
    xmcl_node_get_inputs(node, &inputs, &count);
    xmcl_node_get_text(node, "sign", &sign);
    xmcl_node_get_numbers(node, "factor", &numbers, &count);
    if (count != 1 || sign == nullptr)
        return XMCL_BAD_MODEL;
    const auto factor = static_cast<float>(*sign == '-' ? -*numbers : *numbers);
    const xmcl_argument argument{nullptr, nullptr, &factor, sizeof factor};
    const xmcl_range range{1, {static_cast<size_t>(inputs[0].shape[0])}, {}};
    xmcl_node_set_range(node, &range);
    xmcl_node_add_argument(node, &argument);
    return xmcl_node_add_output(node, inputs);
}

/// Every test ends by releasing its handles in a random order, and must leave no OpenCL object behind.
class CApi : public testing::Test
{
protected:
    void SetUp() override
    {
        MUST(xmcl_init());
        MUST(xmcl_context_create(nullptr, 1, own(context)));
        MUST(xmcl_queue_create(context, own(queue)));
    }

    void TearDown() override
    {
        std::shuffle(handles_.begin(), handles_.end(), std::mt19937(handles_.size()));
        for (void** handle : handles_)
            xmcl_release(*handle);
        EXPECT_EQ(xmcl_uninit(), XMCL_OK);
        // A driver deletes shared memory on a thread of its own.
        for (int wait = 0; wait < 5000 && !xmcl_test::layer::referencesAddedSince(before_).empty(); ++wait)
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        EXPECT_EQ(xmcl_test::layer::referencesAddedSince(before_), "");
    }

    template <typename Handle>
    Handle** own(Handle*& member)
    {
        handles_.push_back(reinterpret_cast<void**>(&member));
        return &member;
    }

    /// Gives -3 (x + x), through an operator of the test's own.
    void createGraph(const xmcl_graph_options* options = nullptr)
    {
        const std::vector<std::byte> file =
            OnnxWriter()
                .input("x", {DType::F32, {4}})
                .node("Add", {"x", "x"}, {"sum"})
                .node("Scale", {"sum"}, {"y"}, {{"factor", 3.0F}, {"sign", std::string("-")}}, "own")
                .output("y")
                .bytes();
        const xmcl_operator scale{"own.Scale", scaleSource, "scale", {}, inferScale, nullptr};
        const xmcl_load_options loading{&scale, 1, 0};
        MUST(xmcl_model_from_buffer(file.data(), file.size(), &loading, own(model)));
        MUST(xmcl_graph_create(model, context, options, own(graph)));
    }

    xmcl_tensor tiedInput()
    {
        EXPECT_EQ(xmcl_memory_tie(context, values.data(), sizeof values, own(input)), XMCL_OK);
        EXPECT_EQ(xmcl_memory_to_device(input, queue), XMCL_OK);
        return {fourFloats, input, nullptr, 0, {}};
    }

    Four read(const xmcl_tensor& tensor) const
    {
        Four result{};
        const xmcl_tensor onHost{fourFloats, nullptr, result.data(), 0, {}};
        EXPECT_EQ(xmcl_copy(queue, &tensor, &onHost), XMCL_OK) << xmcl_last_error();
        return result;
    }

    Four values{1, 2, 3, 4};
    xmcl_context *context = nullptr, *otherContext = nullptr;
    xmcl_queue *queue = nullptr, *otherQueue = nullptr;
    xmcl_model* model = nullptr;
    xmcl_graph *graph = nullptr, *taken = nullptr;
    xmcl_memory *input = nullptr, *output = nullptr, *weights = nullptr, *scratch = nullptr;
    xmcl_workspace *workspace = nullptr, *sameWorkspace = nullptr;
    xmcl_program *program = nullptr, *reloaded = nullptr, *adopted = nullptr;
    xmcl_kernel* kernel = nullptr;
    xmcl_future *future = nullptr, *marker = nullptr;
    xmcl_description* description = nullptr;

private:
    xmcl_test::layer::References before_ = xmcl_test::layer::references();
    std::vector<void**> handles_;
};

TEST(CApiLibrary, WorksOnlyBetweenInitAndUninitWhichNest)
{
    size_t count = 0;
    const auto countDevices = [&] { return xmcl_get_devices(XMCL_DEVICE_ALL, 0, nullptr, &count); };
    EXPECT_EQ(countDevices(), XMCL_UNINITIALISED);
    EXPECT_THAT(xmcl_last_error(), HasSubstr("xmcl_init"));
    xmcl_init();
    xmcl_init();
    xmcl_uninit();
    EXPECT_EQ(countDevices(), XMCL_OK);
    xmcl_uninit();
    EXPECT_EQ(countDevices(), XMCL_UNINITIALISED);
    EXPECT_EQ(xmcl_uninit(), XMCL_UNINITIALISED);
}

TEST_F(CApi, ListsDevicesByTypeAndAdoptsNativeHandles)
{
    xmcl_device_info best{};
    size_t count = 0;
    MUST(xmcl_get_devices(XMCL_DEVICE_AUTOMATIC, 1, &best, &count));
    EXPECT_EQ(count, 1U);
    cl_uint vendor = 0;
    clGetDeviceInfo(best.handle, CL_DEVICE_VENDOR_ID, sizeof vendor, &vendor, nullptr);
    EXPECT_EQ(best.vendor_id, vendor);

    size_t all = 0, ofEachType = 0;
    MUST(xmcl_get_devices(XMCL_DEVICE_ALL, 0, nullptr, &all));
    for (const xmcl_device_type type : {XMCL_DEVICE_CPU, XMCL_DEVICE_GPU, XMCL_DEVICE_ACCELERATOR})
    {
        MUST(xmcl_get_devices(type, 0, nullptr, &count));
        ofEachType += count;
    }
    EXPECT_EQ(ofEachType, all);

    xmcl_context_info info{};
    cl_command_queue handle = nullptr;
    MUST(xmcl_context_get_info(context, &info));
    EXPECT_EQ(info.device.id, best.id);
    MUST(xmcl_queue_get_handle(queue, &handle));
    MUST(xmcl_context_adopt(info.handle, best.handle, own(otherContext)));
    MUST(xmcl_queue_adopt(otherContext, handle, own(otherQueue)));
}

TEST_F(CApi, RefusesAnOutputOverItsInputAndTakesAnAdoptedBuffer)
{
    createGraph();
    const xmcl_tensor tensor = tiedInput();
    MUST(xmcl_graph_bind_input(graph, 0, &tensor));
    MUST(xmcl_graph_bind_output(graph, 0, input, 0));
    EXPECT_EQ(xmcl_graph_run(graph, queue), XMCL_INVALID_ARGUMENT);
    EXPECT_THAT(xmcl_last_error(), HasSubstr("overlaps"));

    xmcl_memory_info info{};
    MUST(xmcl_memory_create(context, sizeof values, own(scratch)));
    MUST(xmcl_memory_get_info(scratch, &info));
    MUST(xmcl_memory_adopt(info.device, own(output)));
    MUST(xmcl_graph_bind_output(graph, 0, output, 0));
    MUST(xmcl_graph_submit(graph, queue, own(future)));
    cl_event event = nullptr;
    MUST(xmcl_future_get_event(future, &event));
    EXPECT_EQ(clWaitForEvents(1, &event), CL_SUCCESS);
    EXPECT_THAT(read({fourFloats, scratch, nullptr, 0, {}}), ElementsAre(-6, -12, -18, -24));
}

TEST_F(CApi, WrapsAnSvmBlock)
{
    xmcl_memory_info info{};
    MUST(xmcl_memory_create_shared(context, sizeof values, own(input)));
    MUST(xmcl_memory_get_info(input, &info));
    if (info.shared == nullptr)
        GTEST_SKIP() << "The device has no SVM";
    *static_cast<Four*>(info.host) = values;
    MUST(xmcl_memory_to_device(input, queue));
    MUST(xmcl_memory_wrap_svm(context, info.shared, sizeof values, own(output)));
    EXPECT_EQ(read({fourFloats, output, nullptr, 0, {}}), values);
}

TEST_F(CApi, AContextIsFreedWithAWorkspaceInItsSharedMemory)
{
    MUST(xmcl_memory_create_shared(context, 4096, own(scratch)));
    MUST(xmcl_memory_to_device(scratch, queue));
    MUST(xmcl_workspace_create(scratch, own(workspace)));
    MUST(xmcl_context_set_workspace(context, workspace));
}

TEST_F(CApi, BuildsAProgramFromAFile)
{
    const xmcl_test::ScratchFolder folder;
    const std::string path = folder.path() / "scale.cl";
    EXPECT_NE(xmcl_program_from_file(context, path.c_str(), nullptr, &program), XMCL_OK);
    EXPECT_THAT(xmcl_last_error(), HasSubstr("scale.cl"));
    std::ofstream(path) << scaleSource;
    MUST(xmcl_program_from_file(context, path.c_str(), nullptr, own(program)));
}

TEST_F(CApi, RunsAGraphOnSharedMemoryAndCallsBack)
{
    createGraph();
    xmcl_memory_info view{};
    MUST(xmcl_memory_create_shared(context, sizeof values, own(input)));
    MUST(xmcl_memory_get_info(input, &view));
    std::copy(values.begin(), values.end(), static_cast<float*>(view.host));
    const xmcl_tensor tensor{fourFloats, input, nullptr, 0, {}};
    EXPECT_EQ(xmcl_graph_run(graph, queue), XMCL_INVALID_OPERATION);
    MUST(xmcl_graph_bind_input(graph, 0, &tensor));
    EXPECT_EQ(xmcl_graph_run(graph, queue), XMCL_INVALID_OPERATION);
    EXPECT_THAT(xmcl_last_error(), HasSubstr("xmcl_memory_to_device"));

    MUST(xmcl_memory_to_device(input, queue));
    MUST(xmcl_graph_submit(graph, queue, own(future)));
    std::promise<xmcl_status> outcome;
    const auto tell = [](xmcl_status status, void* promise) {
        static_cast<decltype(&outcome)>(promise)->set_value(status);
    };
    MUST(xmcl_future_on_completion(future, tell, &outcome));
    EXPECT_EQ(outcome.get_future().get(), XMCL_OK);
    int64_t nanoseconds = 0;
    MUST(xmcl_future_get_device_time(future, &nanoseconds));
    EXPECT_GT(nanoseconds, 0);

    xmcl_tensor first{}, second{};
    MUST(xmcl_graph_get_output(graph, 0, &first));
    xmcl_retain(*own(output) = first.memory);
    MUST(xmcl_graph_bind_input(graph, 0, &first));
    MUST(xmcl_graph_run(graph, queue));
    MUST(xmcl_graph_get_output(graph, 0, &second));
    EXPECT_THAT(read(first), ElementsAre(-6, -12, -18, -24));
    EXPECT_THAT(read(second), ElementsAre(36, 72, 108, 144));
}

TEST_F(CApi, LoadsIntoTheCallersMemory)
{
    createGraph();
    xmcl_memory_needs needs{};
    MUST(xmcl_graph_get_memory_needs(graph, &needs));
    EXPECT_THAT(std::vector(needs.output_bytes, needs.output_bytes + needs.output_count), ElementsAre(16));
    MUST(xmcl_memory_create(context, needs.workspace_bytes, own(scratch)));
    MUST(xmcl_memory_create(context, 20, own(output)));
    MUST(xmcl_workspace_create(scratch, own(workspace)));
    MUST(xmcl_context_set_workspace(context, workspace));
    MUST(xmcl_context_get_workspace(context, own(sameWorkspace)));
    size_t bytes = 0;
    MUST(xmcl_workspace_get_size(sameWorkspace, &bytes));
    EXPECT_EQ(bytes, needs.workspace_bytes);

    const xmcl_tensor tensor = tiedInput();
    MUST(xmcl_context_set_memory_budget(context, 1));
    MUST(xmcl_graph_load(graph));
    MUST(xmcl_graph_bind_input(graph, 0, &tensor));
    EXPECT_EQ(xmcl_graph_run(graph, queue), XMCL_OUT_OF_MEMORY);
    MUST(xmcl_graph_bind_output(graph, 0, output, 8));
    EXPECT_EQ(xmcl_graph_run(graph, queue), XMCL_INVALID_ARGUMENT);
    MUST(xmcl_graph_bind_output(graph, 0, output, 4));
    MUST(xmcl_graph_run(graph, queue));
    EXPECT_THAT(read({fourFloats, output, nullptr, 4, {}}), ElementsAre(-6, -12, -18, -24));
}

TEST_F(CApi, TheLastUninitWithdrawsWhatIsStillPublished)
{
    createGraph();
    MUST(xmcl_graph_publish(graph, 1));
    MUST(xmcl_graph_publish(graph, 2));
    MUST(xmcl_graph_take(1, own(taken)));
    MUST(xmcl_graph_withdraw(1));
    EXPECT_EQ(xmcl_graph_withdraw(1), XMCL_INVALID_OPERATION);

    const xmcl_tensor tensor = tiedInput();
    MUST(xmcl_graph_get_context(taken, own(otherContext)));
    MUST(xmcl_queue_create(otherContext, own(otherQueue)));
    MUST(xmcl_graph_bind_input(taken, 0, &tensor));
    MUST(xmcl_graph_submit(taken, otherQueue, nullptr));
    EXPECT_EQ(xmcl_graph_run(graph, queue), XMCL_INVALID_OPERATION);
}

TEST_F(CApi, LaunchesAKernelBehindAFutureOfAnotherQueue)
{
    MUST(xmcl_program_from_source(context, scaleSource, nullptr, own(program)));
    size_t bytes = 0;
    MUST(xmcl_program_get_binary(program, 0, nullptr, &bytes));
    std::vector<char> binary(bytes);
    EXPECT_EQ(xmcl_program_get_binary(program, bytes - 1, binary.data(), &bytes), XMCL_INVALID_ARGUMENT);
    MUST(xmcl_program_get_binary(program, bytes, binary.data(), &bytes));
    MUST(xmcl_program_from_binary(context, binary.data(), bytes, own(reloaded)));
    cl_program handle = nullptr;
    cl_device_id device = nullptr;
    MUST(xmcl_program_get_handles(reloaded, &handle, &device));
    MUST(xmcl_program_adopt(context, handle, own(adopted)));
    MUST(xmcl_kernel_create(adopted, "scale", own(kernel)));

    xmcl_context_info info{};
    cl_command_queue held = nullptr;
    MUST(xmcl_context_get_info(context, &info));
    MUST(xmcl_queue_create(context, own(otherQueue)));
    MUST(xmcl_queue_get_handle(otherQueue, &held));
    const xmcl_tensor tensor = tiedInput();
    const cl_event gate = clCreateUserEvent(info.handle, nullptr);
    clEnqueueBarrierWithWaitList(held, 1, &gate, nullptr);
    MUST(xmcl_queue_marker(otherQueue, own(marker)));
    MUST(xmcl_queue_barrier(queue, &marker, 1));

    const float factor = 10;
    const xmcl_argument arguments[] = {
        {nullptr, &tensor, nullptr, 0}, {nullptr, &tensor, nullptr, 0}, {nullptr, nullptr, &factor, sizeof factor}};
    const xmcl_range range{1, {4}, {}};
    MUST(xmcl_kernel_launch(kernel, queue, &range, arguments, 3, own(future)));
    EXPECT_EQ(xmcl_future_wait(future, 20'000'000), XMCL_PENDING);
    clSetUserEventStatus(gate, CL_COMPLETE);
    clReleaseEvent(gate);
    MUST(xmcl_queue_sync(queue));
    MUST(xmcl_future_wait(future, 0));
    MUST(xmcl_memory_to_host(input, queue));
    EXPECT_THAT(values, ElementsAre(10, 20, 30, 40));
}

TEST_F(CApi, CompilesAndDescribesAFile)
{
    const xmcl_test::ScratchFolder folder;
    const std::string path = folder.path() / "copy.xmcl";
    xmcl_compile_options options{};
    options.private_data = "a\0b";
    options.private_bytes = 3;
    MUST(xmcl_compile(XMCL_TEST_SOURCE_DIR "/container/version-1.xmcl", path.c_str(), &options));
    MUST(xmcl_model_from_file(path.c_str(), nullptr, own(model)));
    MUST(xmcl_graph_create(model, context, nullptr, own(graph)));

    const auto expectDescribed = [&] {
        xmcl_model_info info{};
        MUST(xmcl_description_get_info(description, &info));
        EXPECT_EQ(std::string(static_cast<const char*>(info.private_data), info.private_bytes), std::string("a\0b", 3));
        EXPECT_STREQ(info.preset, "imagenet");
        EXPECT_STREQ(info.inputs[0].name, "x");
        EXPECT_EQ(info.inputs[0].type.shape[3], 2);
        xmcl_release(description);
    };
    MUST(xmcl_describe_file(path.c_str(), &description));
    expectDescribed();
    MUST(xmcl_describe_graph(graph, &description));
    expectDescribed();
    EXPECT_EQ(xmcl_describe_buffer("too short", 9, &description), XMCL_BAD_MODEL);
    EXPECT_EQ(description, nullptr);
}

TEST_F(CApi, MistakesAreStatusesThatReachTheCallback)
{
    std::vector<xmcl_status> heard;
    const auto listen = [](xmcl_status status, const char*, void* list) {
        static_cast<decltype(&heard)>(list)->push_back(status);
    };
    xmcl_set_error_callback(listen, &heard);
    const xmcl_tensor tensor = tiedInput();
    const xmcl_tensor shorter{{XMCL_FLOAT32, 1, {3}}, nullptr, values.data(), 0, {}};
    const xmcl_tensor tooDeep{{XMCL_FLOAT32, 9, {}}, input, nullptr, 0, {}};
    const int noSuchDevice = 1000;
    const std::vector<xmcl_status> returned{xmcl_copy(queue, &tensor, &shorter),
                                            xmcl_copy(queue, &tooDeep, &tensor),
                                            xmcl_queue_create(nullptr, &otherQueue),
                                            xmcl_queue_create(context, nullptr),
                                            xmcl_context_create(&noSuchDevice, 1, &otherContext),
                                            xmcl_model_from_buffer("\xff\xff", 2, nullptr, &model),
                                            xmcl_program_from_source(context, "no program", nullptr, &program)};
    xmcl_set_error_callback(nullptr, nullptr);
    EXPECT_THAT(returned, ElementsAre(XMCL_INVALID_ARGUMENT, XMCL_INVALID_ARGUMENT, XMCL_INVALID_ARGUMENT,
                                      XMCL_INVALID_ARGUMENT, XMCL_NO_DEVICE, XMCL_BAD_MODEL, XMCL_BUILD_FAILED));
    EXPECT_EQ(heard, returned);
    EXPECT_THAT(xmcl_last_error(), HasSubstr("clBuildProgram"));
}

} // namespace
} // namespace xmclrt::test
