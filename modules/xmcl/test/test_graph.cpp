#include "test_precomp.hpp"

namespace opencv_test {
namespace {

const std::vector<int> kSizes = {2, 3, 5, 7};
const std::vector<int> kLargerSizes = {3, 5, 8, 11};
const std::vector<Range> kRegion = {{1, 3}, {2, 5}, {1, 6}, {3, 10}};

/// Small whole numbers, so that FP16 is exact too.
Mat wholeNumbers(const std::vector<int>& sizes, int seed)
{
    Mat array;
    randomArray(sizes, CV_8U, 100, seed).convertTo(array, CV_32F);
    return array;
}

UMat uploaded(const Mat& array)
{
    UMat result;
    array.copyTo(result);
    return result;
}

class Xmcl_Graph : public testing::TestWithParam<Precision>
{
protected:
    Ptr<Graph> makeGraph(const std::vector<String>& outputs = {}) const
    {
        GraphParams params;
        params.precision = GetParam();
        params.outputs = outputs;
        return Graph::create(modelOf(sumAndDifference({2, 3, 5, 7})), params);
    }

    const Mat a = wholeNumbers(kSizes, 1);
    const Mat b = wholeNumbers(kSizes, 2);
    const Mat sum = a + b;
    const Mat difference = a - b;
};

TEST_P(Xmcl_Graph, takes_and_gives_mats_and_umats)
{
    const Ptr<Graph> graph = makeGraph();
    const auto check = [&](const auto& inputs, auto outputs) {
        graph->run(inputs, outputs);
        ASSERT_EQ(2u, outputs.size());
        EXPECT_TRUE(isNear(outputs[0], sum));
        EXPECT_TRUE(isNear(outputs[1], difference));
    };
    const std::vector<Mat> onHost = {a, b};
    const std::vector<UMat> onDevice = {uploaded(a), uploaded(b)};
    check(onHost, std::vector<Mat>());
    check(onHost, std::vector<UMat>());
    check(onDevice, std::vector<Mat>(5));
    check(onDevice, std::vector<UMat>());
}

TEST_P(Xmcl_Graph, gives_outputs_by_name)
{
    std::vector<Mat> outputs;
    makeGraph({"difference", "sum"})->run(std::vector<Mat>{a, b}, outputs);
    ASSERT_EQ(2u, outputs.size());
    EXPECT_TRUE(isNear(outputs[0], difference));
    EXPECT_TRUE(isNear(outputs[1], sum));
}

TEST_P(Xmcl_Graph, reuses_outputs_that_fit_and_replaces_others)
{
    const Ptr<Graph> graph = makeGraph();
    const UMat fits(4, kSizes.data(), CV_32F);
    const UMat wrongType(4, kSizes.data(), CV_8U);
    std::vector<UMat> onDevice = {fits, wrongType};
    graph->run(std::vector<Mat>{a, b}, onDevice);
    EXPECT_TRUE(isNear(fits, sum));
    EXPECT_TRUE(isNear(onDevice[1], difference));

    const Mat fitsOnHost(kSizes, CV_32F);
    std::vector<Mat> onHost = {fitsOnHost, Mat(3, 3, CV_32F)};
    graph->run(std::vector<Mat>{a, b}, onHost);
    EXPECT_TRUE(isNear(fitsOnHost, sum));
    EXPECT_TRUE(isNear(onHost[1], difference));
}

TEST_P(Xmcl_Graph, reads_regions)
{
    const Ptr<Graph> graph = makeGraph({"sum"});
    const Mat whole = wholeNumbers(kLargerSizes, 3);
    const Mat expected = whole(kRegion) + b;
    Mat output;
    graph->run(std::vector<Mat>{whole(kRegion), b}, output);
    EXPECT_TRUE(isNear(output, expected));
    graph->run(std::vector<UMat>{uploaded(whole)(kRegion), uploaded(b)}, output.setTo(0));
    EXPECT_TRUE(isNear(output, expected));
}

TEST_P(Xmcl_Graph, writes_regions_and_nothing_around_them)
{
    const Ptr<Graph> graph = makeGraph({"sum"});
    const std::vector<Range> continuous = {{1, 3}, Range::all(), Range::all(), Range::all()};
    for (const auto& [sizes, region] :
         {std::pair(kLargerSizes, kRegion), std::pair(std::vector{4, 3, 5, 7}, continuous)})
    {
        const Mat onHost = wholeNumbers(sizes, 3);
        const UMat onDevice = uploaded(onHost);
        const Mat expected = onHost.clone();
        sum.copyTo(expected(region));

        graph->run(std::vector<Mat>{a, b}, onHost(region));
        graph->run(std::vector<Mat>{a, b}, onDevice(region));
        EXPECT_TRUE(isNear(onHost, expected));
        EXPECT_TRUE(isNear(onDevice, expected));
    }
}

TEST_P(Xmcl_Graph, writes_over_its_inputs)
{
    const Ptr<Graph> graph = makeGraph();
    const auto check = [&](auto arrays) {
        const auto first = arrays[0];
        graph->run(arrays, arrays);
        EXPECT_TRUE(isNear(first, sum));
        EXPECT_TRUE(isNear(arrays[1], difference));
    };
    check(std::vector<UMat>{uploaded(a), uploaded(b)});
    check(std::vector<Mat>{a.clone(), b.clone()});
}

TEST_P(Xmcl_Graph, works_with_mapped_and_temporary_umats)
{
    const Ptr<Graph> graph = makeGraph({"sum"});
    const UMat input = uploaded(a);
    const Mat mapping = input.getMat(ACCESS_READ);
    Mat output(kSizes, CV_32F);
    graph->run(std::vector<UMat>{input, b.getUMat(ACCESS_READ)}, output.getUMat(ACCESS_WRITE));
    EXPECT_TRUE(isNear(output, sum));
}

TEST_P(Xmcl_Graph, is_done_with_a_mat_when_it_returns)
{
    const std::vector<Mat> inputs = {a.clone(), b};
    const Ptr<Graph> graph = makeGraph({"sum"});
    UMat output;
    graph->run(inputs, output);
    Mat(inputs[0]).setTo(-1);
    EXPECT_TRUE(isNear(output, sum));
}

TEST_P(Xmcl_Graph, is_ordered_with_opencv_calls)
{
    GraphParams params;
    params.precision = GetParam();
    params.outputs = {"sum"};
    const Ptr<Graph> graph = Graph::create(modelOf(sumAndDifference({64, 64})), params);
    UMat total = UMat::zeros(64, 64, CV_32F);
    for (int step = 0; step < 20; ++step)
    {
        UMat next;
        graph->run(std::vector<UMat>{total, UMat(64, 64, CV_32F, Scalar(step))}, next);
        cv::add(next, Scalar(1), total);
    }
    EXPECT_TRUE(isNear(total, Mat(64, 64, CV_32F, Scalar(190 + 20))));
}

TEST_P(Xmcl_Graph, names_what_is_wrong_with_its_arguments)
{
    const Ptr<Graph> graph = makeGraph();
    std::vector<Mat> outputs;
    const auto runWith = [&](const Mat& second) { return [&] { graph->run(std::vector<Mat>{a, second}, outputs); }; };
    EXPECT_TRUE(failsWith([&] { graph->run(a, outputs); }, "2 input(s), but got 1"));
    EXPECT_TRUE(failsWith(runWith(Mat()), "'b' is empty"));
    EXPECT_TRUE(failsWith(runWith(Mat(kSizes, CV_64F)), "needs an array of CV_32F, but got CV_64FC1"));
    EXPECT_TRUE(failsWith(runWith(Mat(5, 7, CV_8UC3)), "setImage"));
    EXPECT_TRUE(failsWith(runWith(wholeNumbers(kLargerSizes, 1)), "3x5x8x11"));

    Mat single;
    EXPECT_TRUE(failsWith([&] { graph->run(std::vector<Mat>{a, b}, single); }, "2 output(s)"));
    EXPECT_TRUE(failsWith([&] { makeGraph({"product"})->run(std::vector<Mat>{a, b}, outputs); }, "product"));

    runWith(b)();
    EXPECT_TRUE(isNear(outputs.at(0), sum));
}

INSTANTIATE_TEST_CASE_P(/**/, Xmcl_Graph, allPrecisions());

Mat throughIdentity(const Shape& shape, DType dtype, InputArray input)
{
    Mat output;
    Graph::create(identityModel(shape, dtype))->run(input, output);
    return output;
}

TEST(Xmcl_TensorTypes, keeps_those_that_opencv_has)
{
    for (const auto& [dtype, depth] : {std::pair(DType::U8, CV_8U), {DType::I32, CV_32S}, {DType::F16, CV_16F}})
    {
        Mat input;
        wholeNumbers({3, 5}, 1).convertTo(input, depth);
        EXPECT_TRUE(isNear(throughIdentity({3, 5}, dtype, input), input));
    }
}

TEST(Xmcl_TensorTypes, sees_channels_as_a_last_axis)
{
    const Mat image = randomArray({5, 7}, CV_32FC3);
    EXPECT_TRUE(isNear(throughIdentity({1, 5, 7, 3}, DType::F32, image), image.reshape(1, {1, 5, 7, 3})));
}

TEST(Xmcl_TensorTypes, takes_a_row_or_a_column_for_a_vector)
{
    const Mat table = wholeNumbers({6, 6}, 1);
    EXPECT_TRUE(isNear(throughIdentity({6}, DType::F32, table.row(2)).reshape(1, {1, 6}), table.row(2)));
    EXPECT_TRUE(isNear(throughIdentity({6}, DType::F32, table.col(2)).reshape(1, {6, 1}), table.col(2)));
}

TEST(Xmcl_TensorTypes, takes_and_gives_a_scalar)
{
    const Mat output = throughIdentity({}, DType::F32, Mat(1, 1, CV_32F, Scalar(2.5)));
    ASSERT_EQ(1u, output.total());
    EXPECT_EQ(2.5f, *output.ptr<float>());
}

#if CV_VERSION_MAJOR < 5
TEST(Xmcl_TensorTypes, converts_int64_and_refuses_to_lose_digits)
{
    GraphParams params;
    params.outputs = {"sum"};
    const Ptr<Graph> graph = Graph::create(modelOf(sumAndDifference({1, 3}, DType::I64)), params);
    const Mat values = (Mat_<int>(1, 3) << -7, 0, 1000000001);
    UMat output;
    graph->run(std::vector<UMat>{uploaded(values), uploaded(values)}, output);
    EXPECT_TRUE(isNear(output, (Mat_<int>(1, 3) << -14, 0, 2000000002)));
    EXPECT_TRUE(failsWith([&] { graph->run(std::vector<UMat>{output, output}, output); }, "4000000004"));
}

TEST(Xmcl_TensorTypes, converts_masks_to_booleans)
{
    const Mat mask = (Mat_<uchar>(1, 3) << 0, 1, 255);
    EXPECT_TRUE(isNear(throughIdentity({1, 3}, DType::Bool, mask), (Mat_<uchar>(1, 3) << 0, 1, 1)));
}
#endif

} // namespace
} // namespace opencv_test
