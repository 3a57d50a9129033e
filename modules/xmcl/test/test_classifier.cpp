#include "test_precomp.hpp"

namespace opencv_test {
namespace {

std::vector<Classification> classify(const Ptr<Model>& model, int topK, Precision precision, const Scalar& colour = {})
{
    ClassifierParams params = ClassifierParams::preset("imagenet");
    params.topK = topK;
    params.precision = precision;
    std::vector<Classification> best;
    Classifier::create(model, params)->classify(UMat(Size(90, 70), CV_8UC3, colour), best);
    return best;
}

typedef testing::TestWithParam<Precision> Xmcl_ClassifierScores;

TEST_P(Xmcl_ClassifierScores, are_the_best_probabilities_in_order)
{
    std::vector<double> logits(1000, -1.0f);
    const std::vector<std::pair<int, float>> expected = {{999, 9.0f}, {0, 8.5f}, {417, 7.0f}};
    for (const auto& [classId, logit] : expected)
        logits[classId] = logit;
    double total = 0;
    for (const double logit : logits)
        total += std::exp(logit);

    const auto best = classify(constantModel({32, 32}, {{"logits", {1, 1000}, logits}}), 3, GetParam());
    ASSERT_EQ(expected.size(), best.size());
    for (size_t i = 0; i < best.size(); ++i)
    {
        EXPECT_EQ(expected[i].first, best[i].classId);
        EXPECT_NEAR(std::exp(expected[i].second) / total, best[i].score, 1e-3);
    }
}

TEST_P(Xmcl_ClassifierScores, follow_imagenets_normalisation)
{
    const Vec3d rgb(200, 40, 120);
    const Vec3d odds(std::exp((rgb[0] / 255 - 0.485) / 0.229), std::exp((rgb[1] / 255 - 0.456) / 0.224),
                     std::exp((rgb[2] / 255 - 0.406) / 0.225));
    const auto best = classify(meanColourModel(32), 5, GetParam(), Scalar(rgb[2], rgb[1], rgb[0]));
    ASSERT_EQ(3u, best.size());
    EXPECT_EQ(0, best[0].classId);
    for (const Classification& guess : best)
        EXPECT_NEAR(odds[guess.classId] / (odds[0] + odds[1] + odds[2]), guess.score, 2e-3);
}

INSTANTIATE_TEST_CASE_P(/**/, Xmcl_ClassifierScores, allPrecisions());

TEST(Xmcl_Classifier, names_classes)
{
    ClassifierParams params = ClassifierParams::preset("imagenet");
    params.labels = {"red", "", "blue"};
    const Ptr<Classifier> classifier = Classifier::create(meanColourModel(32), params);
    EXPECT_EQ("blue", classifier->getLabel(2));
    EXPECT_EQ("1", classifier->getLabel(1));
}

TEST(Xmcl_Classifier, refuses_bad_arguments)
{
    EXPECT_EQ(TASK_CLASSIFICATION, getPresetTask("imagenet"));
    EXPECT_EQ(TASK_DETECTION, getPresetTask("yolox"));
    EXPECT_TRUE(failsWith([] { ClassifierParams::preset("yolox"); }, "Detector"));
    EXPECT_TRUE(failsWith([] { classify(meanColourModel(32), 0, PRECISION_FP32); }, "topK"));
    const Ptr<Model> detector = constantModel({32, 32}, {{"output", {1, 21, 6}, std::vector<double>(126)}});
    EXPECT_TRUE(failsWith([&] { classify(detector, 1, PRECISION_FP32); }, "1x21x6"));
}

} // namespace
} // namespace opencv_test
