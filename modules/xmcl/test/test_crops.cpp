#include "test_precomp.hpp"

#include "test_images.hpp"

namespace opencv_test {
namespace {

constexpr double kPad = 9;

class Xmcl_Crops : public testing::Test
{
protected:
    Xmcl_Crops()
    {
        ImageParams params;
        params.padValue = kPad;
        graph = showInput(params);
        // warpAffine rounds positions to 1/32 of a pixel, which noise would turn into several levels.
        resize(randomArray({12, 16}, CV_8UC3, 128), frame, {161, 119});
    }

    std::vector<Mat> crop(const Crops& crops)
    {
        Mat batch;
        graph->run(Frame(frame), crops, batch, transforms);
        std::vector<Mat> items;
        for (int item = 0; !batch.empty() && item < batch.size[0]; ++item)
            items.push_back(batch({Range(item, item + 1), Range::all(), Range::all(), Range::all()}).clone());
        return items;
    }

    /// Next to the frame's edge, the step to the padding meets that rounding.
    testing::AssertionResult isWarp(const Mat& tensor, const Matx23d& toInput) const
    {
        Mat expected;
        warpAffine(frame, expected, toInput, kInputSize, INTER_LINEAR, BORDER_CONSTANT, Scalar::all(kPad));
        return isNear(tensor, tensorOf(expected, {}), 3);
    }

    Ptr<Graph> graph;
    Mat frame;
    Mat transforms;
};

TEST_F(Xmcl_Crops, rectangles_match_resize)
{
    const std::vector<Rect2d> rects = {{3, 5, 101, 77}, {50, 20, 46, 39}, {0, 0, 161, 119}};
    const std::vector<Mat> items = crop(Crops::rects(rects));
    ASSERT_EQ(rects.size(), items.size());
    for (size_t i = 0; i < rects.size(); ++i)
    {
        Mat expected;
        resize(frame(rects[i]), expected, kInputSize);
        EXPECT_TRUE(isNear(items[i], tensorOf(expected, {}), oneLevel())) << rects[i];
    }
}

TEST_F(Xmcl_Crops, transforms_match_warpAffine)
{
    const std::vector<Matx23d> toInput = {{0.4, 0.1, -9, -0.1, 0.5, 2}, {1.7, -0.9, 11, 0.9, 1.7, -3}};
    const std::vector<Mat> items = crop(Crops::transforms(toInput));
    ASSERT_EQ(2u, items.size());
    for (int i = 0; i < 2; ++i)
    {
        EXPECT_TRUE(isWarp(items[i], toInput[i]));
        Mat toFrame;
        invertAffineTransform(Matx23f(toInput[i]), toFrame);
        EXPECT_TRUE(isNear(Mat(2, 3, CV_32F, transforms.ptr(i)), toFrame, 1e-4));
    }
}

TEST_F(Xmcl_Crops, rotated_rectangle_is_turned_upright)
{
    const Point2f centre(80, 60);
    const std::vector<Mat> items = crop(Crops::rotatedRects({RotatedRect(centre, Size2f(kInputSize) * 2.0f, 25)}));
    ASSERT_EQ(1u, items.size());
    Matx23d toInput = getRotationMatrix2D(centre, 25, 0.5);
    toInput(0, 2) += (kInputSize.width - 1) / 2.0 - centre.x;
    toInput(1, 2) += (kInputSize.height - 1) / 2.0 - centre.y;
    EXPECT_TRUE(isWarp(items[0], toInput));
}

TEST_F(Xmcl_Crops, letterbox_pads_a_rotated_rectangle)
{
    for (const bool center : {false, true})
    {
        ImageParams params;
        params.padValue = kPad;
        params.fit = FIT_LETTERBOX;
        params.center = center;
        graph = showInput(params);
        const Point2f centre(80, 60);
        const Rect content(center ? 8 : 0, 0, kInputSize.width - 16, kInputSize.height);
        Matx23d toContent = getRotationMatrix2D(centre, 25, 0.5);
        toContent(0, 2) += (content.width - 1) / 2.0 - centre.x;
        toContent(1, 2) += (content.height - 1) / 2.0 - centre.y;
        Mat expected(kInputSize, CV_8UC3, Scalar::all(kPad));
        warpAffine(frame, expected(content), toContent, content.size());

        const std::vector<Mat> items =
            crop(Crops::rotatedRects({RotatedRect(centre, Size2f(content.size()) * 2.0f, 25)}));
        EXPECT_TRUE(isNear(items.at(0), tensorOf(expected, {}), 3)) << center;
    }
}

TEST_F(Xmcl_Crops, keypoints_are_fitted_to_a_template)
{
    const std::vector<Point2f> target = {{12, 10}, {33, 11}, {22, 21}, {15, 30}, {30, 31}};
    const Matx23d toInput = getRotationMatrix2D({10, 5}, -20, 0.45);
    Matx23d toFrame;
    invertAffineTransform(toInput, toFrame);
    std::vector<Point2f> keypoints;
    cv::transform(target, keypoints, toFrame);
    const std::vector<Mat> items = crop(Crops::aligned(std::vector<std::vector<Point2f>>{keypoints}, target));
    ASSERT_EQ(1u, items.size());
    EXPECT_TRUE(isWarp(items[0], toInput));
}

TEST_F(Xmcl_Crops, takes_empty_tiny_and_outside_boxes_and_none)
{
    const std::vector<Mat> items = crop(Crops::rects({{4, 4, 0, 0}, {900, 0, 9, 9}, {7, 8, 1, 1}, {-9, -7, 45, 38}}));
    ASSERT_EQ(4u, items.size());
    const Mat padding = tensorOf(Mat(kInputSize, CV_8UC3, Scalar::all(kPad)), {});
    EXPECT_TRUE(isNear(items[0], padding));
    EXPECT_TRUE(isNear(items[1], padding));
    EXPECT_TRUE(isNear(items[2], tensorOf(Mat(kInputSize, CV_8UC3, Scalar(frame.at<Vec3b>(8, 7))), {}), oneLevel()));
    EXPECT_TRUE(isWarp(items[3], {1, 0, 9, 0, 1, 7}));
    EXPECT_TRUE(crop(Crops::rects({})).empty());
}

TEST_F(Xmcl_Crops, boxes_on_the_device_equal_those_from_the_host)
{
    DetectorParams params = DetectorParams::preset("yolox");
    params.maxDetections = 3;
    DeviceDetections found;
    Detector::create(convolutionalDetectorModel(64), params)->detect(Frame(frame), found);
    std::vector<Rect2d> rects;
    for (const Detection& detection : found.download())
        rects.push_back(detection.box);
    const std::vector<Mat> fromDevice = crop(Crops::boxes(found)), fromHost = crop(Crops::rects(rects));
    ASSERT_EQ(3u, fromDevice.size());
    for (size_t i = 0; i < 3; ++i)
        EXPECT_TRUE(isNear(fromDevice[i], fromHost.at(i), 0.01));
}

TEST_F(Xmcl_Crops, classifier_answers_for_each)
{
    frame.colRange(0, 80).setTo(Scalar(0, 0, 9));
    frame.colRange(80, 161).setTo(Scalar(0, 9, 0));
    const Ptr<Classifier> classifier = Classifier::create(meanColourModel(8), ClassifierParams());
    std::vector<std::vector<Classification>> classes;
    classifier->classify(Frame(frame), Crops::rects({{90, 0, 50, 50}, {0, 0, 50, 50}, {99, 9, 9, 9}}), classes);
    ASSERT_EQ(3u, classes.size());
    EXPECT_EQ(1, classes[0].at(0).classId);
    EXPECT_EQ(2, classes[1].at(0).classId);
    EXPECT_EQ(1, classes[2].at(0).classId);
    classifier->classify(Frame(frame), Crops::rects({}), classes);
    EXPECT_TRUE(classes.empty());
}

} // namespace
} // namespace opencv_test
