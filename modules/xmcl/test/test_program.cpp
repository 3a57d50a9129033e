#include "test_precomp.hpp"

#include "scratch.hpp"

#include <CL/cl.h>

#include <fstream>

namespace opencv_test {
namespace {

const char* const kSource = R"(
kernel void scale(global float* values, float factor) { values[get_global_id(0)] *= factor; }

kernel void number_in_3d(global int* cells, int4 weights)
{
    const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    cells[(z * get_global_size(1) + y) * get_global_size(0) + x] = weights.x * x + weights.y * y + weights.z * z;
}

kernel void reverse_each_row(XMCL_ARRAY(float, rows), local float* row)
{
    const int column = get_local_id(0);
    global float* element = XMCL_DATA(rows) + get_global_id(1) * rows.strides[0] + column * rows.strides[1];
    row[column] = *element;
    barrier(CLK_LOCAL_MEM_FENCE);
    *element = row[rows.sizes[1] - 1 - column];
}

kernel void add_rank(XMCL_ARRAY(float, values)) { XMCL_ELEMENT(values, get_global_id(0)) += values.rank; }
)";

class Xmcl_Program : public testing::Test
{
protected:
    void expectScales(const Ptr<Program>& program) const
    {
        UMat numbers;
        values.copyTo(numbers);
        const Ptr<Kernel> scale = Kernel::create(program, "scale");
        scale->launch({values.total()}, {numbers, 2.0f});
        EXPECT_GT(scale->launch({values.total()}, {numbers, 4.0f})->getDeviceTime(), 0);
        EXPECT_TRUE(isNear(numbers, values * 8));
    }

    static Ptr<Kernel> kernel(const String& name) { return Kernel::create(Program::fromSource(kSource), name); }

    const Mat values = randomArray({4, 6}, CV_32F);
};

TEST_F(Xmcl_Program, comes_from_source_a_file_a_binary_or_a_handle)
{
    const Ptr<Program> program = Program::fromSource(kSource);
    EXPECT_EQ(getCurrentDevice().handle, program->getDevice().handle);
    expectScales(program);
    expectScales(Program::fromBinary(program->getBinary()));
    expectScales(Program::fromHandle(program->ptr()));

    const xmcl_test::ScratchFolder folder;
    const std::string path = folder.path() / "with mark.CL";
    std::ofstream(path) << "\xef\xbb\xbf" << kSource;
    EXPECT_EQ(program->ptr(), Program::fromFile(path)->ptr());
    EXPECT_TRUE(failsWith([&] { Program::fromFile(path + "x"); }, "with mark.CLx"));
}

TEST_F(Xmcl_Program, runs_where_opencv_has_no_device)
{
    withoutOpenCVDevice([&] { expectScales(Program::fromSource(kSource)); });
}

TEST_F(Xmcl_Program, must_have_been_built_to_be_adopted)
{
    const char* source = "kernel void nothing() {}";
    const auto context = static_cast<cl_context>(ocl::Context::getDefault().ptr());
    const cl_program unbuilt = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    EXPECT_EQ(ERROR_INVALID_OPERATION, errorCodeOf([&] { Program::fromHandle(unbuilt); }));
    clReleaseProgram(unbuilt);
}

TEST_F(Xmcl_Program, options_reach_the_compiler)
{
    const auto flagsOf = [](const CompilerOptions& options) {
        const Ptr<Program> program = Program::fromSource("kernel void nothing() {}", options);
        char flags[256] = {};
        clGetProgramBuildInfo(static_cast<cl_program>(program->ptr()),
                              static_cast<cl_device_id>(getCurrentDevice().handle), CL_PROGRAM_BUILD_OPTIONS,
                              sizeof flags, flags, nullptr);
        return std::string(flags);
    };
    CompilerOptions options;
    EXPECT_EQ(std::string::npos, flagsOf(options).find("-cl-fast-relaxed-math"));
    options.fastMath = true;
    options.optimize = false;
    options.languageVersion = 110;
    for (const char* flag : {"-cl-fast-relaxed-math", "-cl-opt-disable", "-cl-std=CL1.1"})
        EXPECT_NE(std::string::npos, flagsOf(options).find(flag)) << flag;
    options.languageVersion = 2;
    EXPECT_TRUE(failsWith([&] { flagsOf(options); }, "110, 120, 200 or 300"));
}

TEST_F(Xmcl_Program, a_build_error_has_the_log_with_the_users_line)
{
    const auto build = [] { Program::fromSource("\n\nkernel void f(global int* x) { *x = misspelt; }"); };
    EXPECT_TRUE(failsWith(build, "misspelt"));
    EXPECT_TRUE(failsWith(build, ":3:"));
}

TEST_F(Xmcl_Program, launches_in_three_dimensions)
{
    const int sizes[] = {2, 3, 4};
    const UMat cells(3, sizes, CV_32S);
    kernel("number_in_3d")->launch({4, 3, 2}, {cells, KernelArg::value(Vec4i(1, 10, 100, 0))});
    EXPECT_EQ(123, cells.getMat(ACCESS_READ).at<int>(1, 2, 3));
}

TEST_F(Xmcl_Program, sees_a_regions_rank_sizes_and_strides)
{
    const Rect region(1, 1, 4, 2);
    UMat numbers;
    values.copyTo(numbers);
    kernel("reverse_each_row")
        ->launch({4, 2}, {KernelArg::array(numbers(region)), KernelArg::local(4 * sizeof(float))}, {4, 1});
    kernel("add_rank")->launch({8}, {KernelArg::array(numbers(region).reshape(2))});

    const Mat expected = values.clone();
    flip(values(region), expected(region), 1);
    expected(region) += 3;
    EXPECT_TRUE(isNear(numbers, expected));
}

TEST_F(Xmcl_Program, refuses_launches_that_do_not_fit)
{
    const UMat numbers(4, 6, CV_32F);
    const Ptr<Kernel> scale = kernel("scale");
    EXPECT_TRUE(failsWith([] { kernel("shrink"); }, "no kernel named 'shrink'"));
    EXPECT_TRUE(failsWith([&] { scale->launch({24}, {numbers}); }, "has 2 parameters, but was given 1"));
    EXPECT_TRUE(failsWith([&] { scale->launch({24}, {numbers, KernelArg::value(2.0)}); }, "parameter 1 (8 bytes)"));
    EXPECT_TRUE(failsWith([&] { scale->launch({24}, {numbers.row(1), 2.0f}); }, "KernelArg::array"));
    EXPECT_TRUE(failsWith([&] { scale->launch({24}, {numbers, 2.0f}, {5}); }, "do not divide"));
    EXPECT_TRUE(failsWith([&] { scale->launch({}, {numbers, 2.0f}); }, "1 to 3 axes"));
    Mat output;
    EXPECT_EQ(ERROR_INVALID_OPERATION, errorCodeOf([&] { scale->launch({0}, {numbers, 2.0f})->get(output); }));
}

class Xmcl_CustomOperator : public testing::TestWithParam<Precision>
{
};

TEST_P(Xmcl_CustomOperator, runs_between_built_in_ones_with_attributes_and_several_outputs)
{
    GraphParams params;
    params.precision = GetParam();
    const Ptr<Graph> graph = Graph::create(modelWithCustomOperator(), params);
    // A batch takes the operator through its items.
    for (const int batch : {1, 2})
    {
        Mat input;
        randomArray({batch, 2, 3}, CV_32S, 9).convertTo(input, CV_32F);
        std::vector<Mat> outputs;
        graph->run(input, outputs);
        for (int item = 0; item < batch; ++item)
        {
            const Mat doubled = 2 * Mat(2, 3, CV_32F, input.ptr(item)).t();
            EXPECT_TRUE(isNear(Mat(3, 2, CV_32F, outputs.at(0).ptr(item)), -min(doubled, 7)));
            EXPECT_TRUE(isNear(Mat(3, 2, CV_8U, outputs.at(1).ptr(item)), (doubled > 7) / 255));
        }
    }
}

INSTANTIATE_TEST_CASE_P(/**/, Xmcl_CustomOperator, allPrecisions());

TEST(Xmcl_CustomOperatorErrors, name_the_node)
{
    const auto runWith = [](const std::function<void(CustomOperator&)>& change) {
        CustomOperator custom = capOperator();
        change(custom);
        std::vector<Mat> outputs;
        Graph::create(modelWithCustomOperator(custom))->run(randomArray({1, 2, 3}, CV_32F), outputs);
    };
    const auto withoutArguments = [](const OperatorNode& node) {
        OperatorLaunch launch = capOperator().inferShapes(node);
        launch.args.clear();
        return launch;
    };
    EXPECT_TRUE(failsWith([&] { runWith([&](CustomOperator& custom) { custom.inferShapes = withoutArguments; }); },
                          "node 'capped': the kernel 'cap' has 10 parameters, but was given 9"));
    EXPECT_TRUE(
        failsWith([&] { runWith([](CustomOperator& custom) { custom.inferShapes = nullptr; }); }, "shape function"));
    EXPECT_TRUE(
        failsWith([&] { runWith([](CustomOperator& custom) { custom.source = "nonsense"; }); }, "node 'capped'"));
}

} // namespace
} // namespace opencv_test
