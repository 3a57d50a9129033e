#include "test_precomp.hpp"

namespace opencv_test {
namespace {

const Size kFrame(101, 67);

class Xmcl_Segmenter : public testing::Test
{
protected:
    Xmcl_Segmenter()
    {
        const Mat planar = scores.reshape(1, 7 * 9).t();
        model = constantModel({36, 28}, {{"scores", {1, 3, 7, 9}, planar.reshape(1, 1)}});
    }

    const Mat_<Vec3d> scores = randomArray({7, 9}, CV_64FC3, 6);
    Ptr<Model> model;
};

TEST_F(Xmcl_Segmenter, resizes_the_scores_before_it_picks_a_class)
{
    Mat resized, expected;
    resize(scores, resized, kFrame);
    reduceArgMax(resized.reshape(1, kFrame.area()), expected, 1);
    expected.reshape(1, kFrame.height).convertTo(expected, CV_8U);
    UMat mask;
    Segmenter::create(model, SegmenterParams())->segment(UMat::zeros(kFrame, CV_8UC3), mask);
    EXPECT_TRUE(isNear(mask, expected));

    const Ptr<Model> classesLast = constantModel({36, 28}, {{"scores", {1, 7, 9, 3}, Mat(scores).reshape(1, 1)}});
    Segmenter::create(classesLast, SegmenterParams())->segment(UMat::zeros(kFrame, CV_8UC3), mask);
    EXPECT_TRUE(isNear(mask, expected));
}

TEST_F(Xmcl_Segmenter, gives_the_probability_of_a_class)
{
    Mat_<float> coarse(scores.size());
    std::transform(scores.begin(), scores.end(), coarse.begin(), [](const Vec3d& score) {
        return float(1 / (std::exp(score[0] - score[2]) + std::exp(score[1] - score[2]) + 1));
    });
    SegmenterParams params;
    params.output = SEGMENT_PROBABILITY;
    params.classId = 2;
    Mat expected, mask;
    resize(coarse, expected, kFrame);
    Segmenter::create(model, params)->segment(Mat::zeros(kFrame, CV_8UC3), mask);
    EXPECT_TRUE(isNear(mask, expected, 1e-4));
}

TEST_F(Xmcl_Segmenter, shows_the_outputs_of_a_model_that_does_not_fit)
{
    Mat mask;
    const Ptr<Segmenter> segmenter = Segmenter::create(meanColourModel(8), SegmenterParams());
    EXPECT_TRUE(failsWith([&] { segmenter->segment(Mat::zeros(kFrame, CV_8UC3), mask); }, "1x3"));
    const Ptr<Segmenter> onBoxes = Segmenter::create(convolutionalDetectorModel(64), SegmenterParams());
    EXPECT_TRUE(failsWith([&] { onBoxes->segment(Mat::zeros(kFrame, CV_8UC3), mask); }, "1x84x8"));
}

} // namespace
} // namespace opencv_test
