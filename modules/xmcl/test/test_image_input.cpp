#include "test_precomp.hpp"

#include "test_images.hpp"

namespace opencv_test {
namespace {

Size letterboxedSize(Size frame, Size input)
{
    if (input.width * frame.height <= input.height * frame.width)
        return {input.width, std::max(1, frame.height * input.width / frame.width)};
    return {std::max(1, frame.width * input.height / frame.height), input.height};
}

Mat resized(const Mat& frame, Size size)
{
    Mat result;
    resize(frame, result, size, 0, 0, INTER_LINEAR);
    return result;
}

Mat padded(const Mat& frame, Size size, double value)
{
    Mat result(size, frame.type(), Scalar::all(value));
    frame.copyTo(result(Rect(Point(), frame.size())));
    return result;
}

Mat fitted(const Mat& frame, Size input, const ImageParams& params)
{
    if (params.fit == FIT_STRETCH)
        return resized(frame, input);
    if (params.fit == FIT_LETTERBOX)
        return padded(resized(frame, letterboxedSize(frame.size(), input)), input, params.padValue);
    const double ratio =
        std::max(double(input.width) / frame.cols, double(input.height) / frame.rows) / params.cropFraction;
    const Size size(int(std::lround(frame.cols * ratio)), int(std::lround(frame.rows * ratio)));
    return resized(frame, size)(Rect(Point((size.width - input.width) / 2, (size.height - input.height) / 2), input));
}

typedef testing::TestWithParam<std::tuple<ImageFit, Precision>> Xmcl_ImageFit;

TEST_P(Xmcl_ImageFit, is_within_one_level_of_resize)
{
    const auto [fit, precision] = GetParam();
    ImageParams params;
    params.fit = fit;
    params.padValue = 114;
    params.cropFraction = 0.875;
    const Ptr<Graph> graph = showInput(params, {1, 3, kInputSize.height, kInputSize.width}, precision);

    for (const Size size : {Size(1921, 1079), Size(67, 131), Size(90, 76), kInputSize, Size(13, 7), Size(400, 3),
                            Size(2, 301), Size(1, 1)})
    {
        const Mat frame = randomArray({size.height, size.width}, CV_8UC3);
        UMat onDevice;
        frame.copyTo(onDevice);
        const Mat expected = tensorOf(fitted(frame, kInputSize, params), params);
        EXPECT_TRUE(isNear(runOn(graph, onDevice), expected, oneLevel(precision))) << size;
    }
}

INSTANTIATE_TEST_CASE_P(/**/, Xmcl_ImageFit,
                        testing::Combine(testing::Values(FIT_STRETCH, FIT_LETTERBOX, FIT_CENTER_CROP),
                                         allPrecisions()));

typedef testing::TestWithParam<std::tuple<int, Precision>> Xmcl_ImageChannels;

TEST_P(Xmcl_ImageChannels, swaps_and_normalises_regions)
{
    const auto [channels, precision] = GetParam();
    ImageParams params;
    params.fit = FIT_LETTERBOX;
    params.padValue = 7;
    params.swapRB = true;
    params.mean = Scalar(124, 110, 90);
    params.scale = Scalar(1 / 58.0, 1 / 60.0, 1 / 64.0);
    const Ptr<Graph> graph = showInput(params, {1, 3, kInputSize.height, kInputSize.width}, precision);
    const Mat whole = randomArray({101, 131}, CV_8UC(channels));
    UMat wholeOnDevice;
    whole.copyTo(wholeOnDevice);

    // The last region ends where the array does, so a read past a row would leave it.
    for (const Rect region : {Rect(0, 0, 131, 101), Rect(3, 5, 77, 41), Rect(7, 1, 11, 19), Rect(50, 30, 81, 71)})
    {
        const Mat expected = tensorOf(fitted(whole(region), kInputSize, params), params);
        const double tolerance = oneLevel(precision) * params.scale[0];
        EXPECT_TRUE(isNear(runOn(graph, wholeOnDevice(region)), expected, tolerance)) << "UMat " << region;
        EXPECT_TRUE(isNear(runOn(graph, whole(region)), expected, tolerance)) << "Mat " << region;
    }
}

INSTANTIATE_TEST_CASE_P(/**/, Xmcl_ImageChannels, testing::Combine(testing::Values(1, 3, 4), allPrecisions()));

TEST(Xmcl_ImageInput, samples_as_resize_does)
{
    for (const int interpolation : {INTER_NEAREST, INTER_NEAREST_EXACT, INTER_AREA})
    {
        ImageParams params;
        params.interpolation = interpolation;
        const Ptr<Graph> graph = showInput(params);
        for (const Size size : {Size(641, 479), Size(91, 77), kInputSize, Size(13, 7), Size(1, 1)})
        {
            const Mat frame = randomArray({size.height, size.width}, CV_8UC3);
            Mat expected;
            resize(frame, expected, kInputSize, 0, 0, interpolation);
            EXPECT_TRUE(isNear(runOn(graph, frame), tensorOf(expected, params), oneLevel()))
                << "interpolation " << interpolation << " from " << size;
        }
    }
}

TEST(Xmcl_ImageInput, centres_and_rounds_a_letterbox)
{
    ImageParams params;
    params.fit = FIT_LETTERBOX;
    params.center = params.roundSize = true;
    params.padValue = 114;
    // 45 * 57 / 130 is 19.7, and the 18 rows that are left are shared out.
    const Mat frame = randomArray({57, 130}, CV_8UC3);
    Mat expected;
    cv::copyMakeBorder(resized(frame, {45, 20}), expected, 9, 9, 0, 0, BORDER_CONSTANT, Scalar::all(114));
    EXPECT_TRUE(isNear(runOn(showInput(params), frame), tensorOf(expected, params), oneLevel()));
}

TEST(Xmcl_ImageOutput, writes_an_8_bit_image)
{
    ImageParams input;
    input.swapRB = true;
    input.scale = Scalar::all(1.5 / 255);
    ImageOutputParams output;
    output.swapRB = true;
    GraphParams params;
    params.setImage("x", input);
    params.setImageOutput("y", output);
    const Mat frame = randomArray({kInputSize.height, kInputSize.width}, CV_8UC3);
    UMat image;
    Graph::create(identityModel({1, 3, kInputSize.height, kInputSize.width}), params)->run(frame, image);
    EXPECT_TRUE(isNear(image, frame * 1.5, 1));
}

TEST(Xmcl_ImageInput, feeds_a_grey_model)
{
    const Mat frame = randomArray({60, 71}, CV_8UC1);
    const Ptr<Graph> graph = showInput({}, {1, 1, kInputSize.height, kInputSize.width});
    EXPECT_TRUE(isNear(runOn(graph, frame), tensorOf(resized(frame, kInputSize), {}, 1), oneLevel()));
}

TEST(Xmcl_ImageInput, takes_an_open_size_from_the_params)
{
    ImageParams params;
    params.size = kInputSize;
    const Mat frame = randomArray({60, 71}, CV_8UC3);
    const Mat expected = tensorOf(resized(frame, kInputSize), params);
    EXPECT_TRUE(isNear(runOn(showInput(params, {-1, 3, -1, -1}), frame), expected, oneLevel()));
}

TEST(Xmcl_ImageInput, takes_an_open_size_from_each_frame)
{
    ImageParams params;
    params.fit = FIT_LETTERBOX;
    params.sizeMultiple = 32;
    params.padValue = 9;
    const Ptr<Graph> graph = showInput(params, {1, 3, -1, -1});
    for (const auto& [size, input] : {std::pair(Size(50, 20), Size(64, 32)), std::pair(Size(32, 65), Size(32, 96))})
    {
        const Mat frame = randomArray({size.height, size.width}, CV_8UC3);
        EXPECT_TRUE(isNear(runOn(graph, frame), tensorOf(padded(frame, input, 9), params))) << size;
    }
}

TEST(Xmcl_ImageInput, refuses_what_is_not_a_frame)
{
    const Ptr<Graph> graph = showInput({});
    EXPECT_TRUE(failsWith([&] { runOn(graph, UMat()); }, "frame is empty"));
    EXPECT_TRUE(failsWith([&] { runOn(graph, Mat::zeros(8, 8, CV_32SC3)); }, "CV_32SC3"));
    EXPECT_TRUE(failsWith([&] { runOn(graph, Mat::zeros(8, 8, CV_8UC2)); }, "CV_8UC2"));
    EXPECT_TRUE(failsWith([&] { runOn(graph, randomArray({1, 3, 8, 8}, CV_8U)); }, "4-D"));
}

TEST(Xmcl_ImageInput, refuses_bad_params)
{
    const auto runWith = [](const std::function<void(ImageParams&)>& change) {
        return [change] {
            ImageParams params;
            params.fit = FIT_CENTER_CROP;
            change(params);
            runOn(showInput(params, {1, 3, -1, -1}), randomArray({8, 8}, CV_8UC3));
        };
    };
    EXPECT_TRUE(failsWith(runWith([](ImageParams& params) { params.scale = 1 / 255.0; }), "Scalar::all"));
    EXPECT_TRUE(failsWith(runWith([](ImageParams& params) { params.cropFraction = 0; }), "crop"));
    EXPECT_TRUE(failsWith(runWith([](ImageParams& params) { params.sizeMultiple = 0; }), "multiple"));
    EXPECT_TRUE(failsWith(runWith([](ImageParams& params) { params.size = Size(-4, 4); }), "size"));
}

} // namespace
} // namespace opencv_test
