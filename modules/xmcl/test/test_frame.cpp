#include "test_precomp.hpp"

#include "test_images.hpp"

namespace opencv_test {
namespace {

/// cvtColor rounds and resize rounds again.
constexpr double kTwoLevels = 2.001;

Mat expectedFor(const Mat& bgr)
{
    Mat fitted;
    resize(bgr, fitted, kInputSize);
    return tensorOf(fitted, {});
}

/// A region of a larger UMat, whose other bytes would spoil a result if they were read.
UMat amongGuardBytes(const Mat& plane)
{
    const UMat whole(plane.rows + 8, plane.cols + 13, plane.type(), Scalar::all(255));
    UMat region = whole(Rect(Point(5, 3), plane.size()));
    plane.copyTo(region);
    return region;
}

struct Layout
{
    PixelFormat format;
    int type;
    /// Of the array, for two rows of pixels.
    int rows;
    int toBgr;
};

void PrintTo(const Layout& layout, std::ostream* out)
{
    *out << "format " << layout.format;
}

typedef testing::TestWithParam<Layout> Xmcl_FrameFormat;

TEST_P(Xmcl_FrameFormat, matches_cvtColor_and_resize)
{
    const Layout layout = GetParam();
    const Ptr<Graph> graph = showInput({});
    for (const Size size : {Size(642, 478), Size(46, 38), Size(14, 6), Size(2, 2)})
    {
        // cvtColor clips a luma below 16, and xmcl clips only the colours.
        const Mat frame = randomArray({size.height * layout.rows / 2, size.width}, layout.type, 240) + Scalar::all(16);
        Mat bgr, fromMat, fromUMat;
        cvtColor(frame, bgr, layout.toBgr);
        graph->run(Frame(frame, layout.format), fromMat);
        EXPECT_TRUE(isNear(fromMat, expectedFor(bgr), kTwoLevels)) << size;
        graph->run(Frame(amongGuardBytes(frame), layout.format), fromUMat);
        EXPECT_TRUE(isNear(fromUMat, fromMat)) << size;
    }
}

INSTANTIATE_TEST_CASE_P(/**/, Xmcl_FrameFormat,
                        testing::Values(Layout{FORMAT_RGB, CV_8UC3, 2, COLOR_RGB2BGR},
                                        Layout{FORMAT_RGBA, CV_8UC4, 2, COLOR_RGBA2BGR},
                                        Layout{FORMAT_NV12, CV_8UC1, 3, COLOR_YUV2BGR_NV12},
                                        Layout{FORMAT_NV21, CV_8UC1, 3, COLOR_YUV2BGR_NV21},
                                        Layout{FORMAT_YUYV, CV_8UC2, 2, COLOR_YUV2BGR_YUYV}));

TEST(Xmcl_Frame, takes_planes_with_their_own_offsets_and_steps)
{
    const Mat packed = randomArray({45, 50}, CV_8U, 240) + 16;
    const Mat luma = packed.rowRange(0, 30);
    const Mat chroma = packed.rowRange(30, 45).reshape(1, 30);
    const Ptr<Graph> graph = showInput({});
    Mat bgr, tensor;

    cvtColor(packed, bgr, COLOR_YUV2BGR_I420);
    graph->run(Frame(packed, FORMAT_I420), tensor);
    EXPECT_TRUE(isNear(tensor, expectedFor(bgr), kTwoLevels));
    std::vector<UMat> planes = {amongGuardBytes(luma), amongGuardBytes(chroma.rowRange(0, 15)),
                                amongGuardBytes(chroma.rowRange(15, 30))};
    graph->run(Frame(planes, FORMAT_I420), tensor);
    EXPECT_TRUE(isNear(tensor, expectedFor(bgr), kTwoLevels));

    cvtColor(packed, bgr, COLOR_YUV2BGR_NV12);
    planes = {amongGuardBytes(luma), amongGuardBytes(packed.rowRange(30, 45).reshape(2))};
    graph->run(Frame(planes, FORMAT_NV12), tensor);
    EXPECT_TRUE(isNear(tensor, expectedFor(bgr), kTwoLevels));
}

TEST(Xmcl_Frame, takes_16_bits_and_floats)
{
    const Mat frame = randomArray({61, 77}, CV_8UC3);
    const Ptr<Graph> graph = showInput({});
    for (const auto& [depth, scale] : {std::pair(CV_16U, 257.0), {CV_32F, 1 / 255.0}})
    {
        Mat deep;
        frame.convertTo(deep, depth, scale);
        EXPECT_TRUE(isNear(runOn(graph, amongGuardBytes(deep)), expectedFor(frame), oneLevel())) << depth;
    }
}

TEST(Xmcl_Frame, undoes_each_colour_space)
{
    const Scalar bgr(40, 170, 220);
    const Ptr<Graph> graph = showInput({});
    for (const ColorSpace space : {BT601_LIMITED, BT601_FULL, BT709_LIMITED, BT709_FULL})
    {
        // The encodings of ITU-R BT.601 and BT.709.
        const auto [blue, red] = space < BT709_LIMITED ? std::pair(0.114, 0.299) : std::pair(0.0722, 0.2126);
        const bool isFull = space == BT601_FULL || space == BT709_FULL;
        const double luma = bgr.dot({blue, 1 - blue - red, red});
        const double gain = isFull ? 1 : 224 / 255.0;
        const Scalar chroma(128 + gain * (bgr[0] - luma) / (2 - 2 * blue),
                            128 + gain * (bgr[2] - luma) / (2 - 2 * red));
        const std::vector<Mat> planes = {Mat(4, 6, CV_8U, Scalar(isFull ? luma : 16 + luma * 219 / 255)),
                                         Mat(2, 3, CV_8UC2, chroma)};
        Mat tensor;
        graph->run(Frame(planes, FORMAT_NV12, space), tensor);
        EXPECT_TRUE(isNear(tensor, expectedFor(Mat(4, 6, CV_8UC3, bgr)), kTwoLevels)) << space;
    }
}

TEST(Xmcl_Frame, refuses_arrays_that_do_not_fit_the_format)
{
    EXPECT_THROW(Frame(Mat::zeros(8, 8, CV_8UC3), FORMAT_NV12), cv::Exception);
    EXPECT_THROW(Frame(Mat::zeros(8, 8, CV_8UC1), FORMAT_NV12), cv::Exception);
    EXPECT_THROW(Frame(Mat::zeros(8, 8, CV_8UC1), FORMAT_RGB), cv::Exception);
    const std::vector<Mat> smallChroma = {Mat::zeros(8, 8, CV_8UC1), Mat::zeros(3, 4, CV_8UC2)};
    EXPECT_THROW(Frame(smallChroma, FORMAT_NV12), cv::Exception);
}

} // namespace
} // namespace opencv_test
