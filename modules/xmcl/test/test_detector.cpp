#include "test_precomp.hpp"

#include <set>

namespace opencv_test {
namespace {

/// What a head says about one cell of one grid.
struct Anchor
{
    Point2f cell;
    float stride = 0;
    std::vector<float> box;
    float objectness = 0;
    std::vector<float> classes;
    std::vector<float> keypoints;
};

/// Multiples of 1/1024 below 2, which FP16 holds exactly.
std::vector<float> randomValues(RNG& rng, int count, float low, float high)
{
    std::vector<float> values(count);
    for (float& value : values)
        value = std::floor(rng.uniform(low, high) * 1024) / 1024;
    return values;
}

float bestProduct(const Anchor& anchor)
{
    return anchor.objectness * *std::max_element(anchor.classes.begin(), anchor.classes.end());
}

/// No two scores are equal, so that there is one right order.
std::vector<Anchor> randomAnchors(Size input, int classes, int keypoints)
{
    RNG rng(7);
    std::set<float> scores;
    std::vector<Anchor> anchors;
    for (const int stride : kStrides)
    {
        const int columns = input.width / stride;
        for (int cell = 0; cell < columns * (input.height / stride); ++cell)
        {
            Anchor anchor;
            anchor.cell = Point(cell % columns, cell / columns);
            anchor.stride = static_cast<float>(stride);
            anchor.box = randomValues(rng, 4, -0.5f, 1.9f);
            anchor.keypoints = randomValues(rng, 2 * keypoints, -1.5f, 1.5f);
            do
            {
                anchor.objectness = randomValues(rng, 1, 0.2f, 0.99f)[0];
                anchor.classes = randomValues(rng, classes, 0.1f, 0.99f);
            } while (!scores.insert(bestProduct(anchor)).second);
            anchors.push_back(anchor);
        }
    }
    return anchors;
}

/// One output, with the box, the objectness and the classes of an anchor in each row.
Ptr<Model> yoloxModel(Size input, const std::vector<Anchor>& anchors)
{
    ConstantOutput output{"output", {1, int64_t(anchors.size()), int64_t(5 + anchors[0].classes.size())}, {}};
    for (const Anchor& anchor : anchors)
        for (const std::vector<float>& field : {anchor.box, {anchor.objectness}, anchor.classes})
            output.values.insert(output.values.end(), field.begin(), field.end());
    return constantModel(input, {output});
}

/// One output for each field and stride.
Ptr<Model> yunetModel(Size input, const std::vector<Anchor>& anchors)
{
    std::map<std::string, ConstantOutput> byName;
    for (const Anchor& anchor : anchors)
    {
        const std::map<std::string, std::vector<float>> fields = {
            {"cls", anchor.classes}, {"obj", {anchor.objectness}}, {"bbox", anchor.box}, {"kps", anchor.keypoints}};
        for (const auto& [field, values] : fields)
        {
            const std::string name = field + "_" + std::to_string(int(anchor.stride));
            ConstantOutput& output = byName[name];
            output.name = name;
            output.values.insert(output.values.end(), values.begin(), values.end());
            output.shape = {1, int64_t(output.values.size() / values.size()), int64_t(values.size())};
        }
    }
    std::vector<ConstantOutput> outputs;
    for (const auto& entry : byName)
        outputs.push_back(entry.second);
    return constantModel(input, outputs);
}

/// In the pixels of the model's input.
Detection decode(const Anchor& anchor, bool geometricMean)
{
    const auto position = [&](const float* offset) {
        return (anchor.cell + Point2f(offset[0], offset[1])) * anchor.stride;
    };
    const Point2f centre = position(anchor.box.data());
    const Size2d size(std::exp(anchor.box[2]) * anchor.stride, std::exp(anchor.box[3]) * anchor.stride);
    Detection detection;
    detection.box = Rect2d(Point2d(centre.x - size.width / 2, centre.y - size.height / 2), size);
    detection.score = geometricMean ? std::sqrt(bestProduct(anchor)) : bestProduct(anchor);
    detection.classId = int(std::max_element(anchor.classes.begin(), anchor.classes.end()) - anchor.classes.begin());
    for (size_t i = 0; i < anchor.keypoints.size(); i += 2)
        detection.keypoints.push_back(position(&anchor.keypoints[i]));
    return detection;
}

std::vector<Detection> suppress(std::vector<Detection> candidates, float threshold)
{
    std::sort(candidates.begin(), candidates.end(), [](const auto& a, const auto& b) { return a.score > b.score; });
    std::vector<Detection> kept;
    for (const Detection& candidate : candidates)
    {
        const auto covers = [&](const Detection& better) {
            return better.classId == candidate.classId && 1 - jaccardDistance(better.box, candidate.box) > threshold;
        };
        if (std::none_of(kept.begin(), kept.end(), covers))
            kept.push_back(candidate);
    }
    return kept;
}

/// `resized` is the size of the frame inside the letterbox.
std::vector<Detection> reference(const std::vector<Anchor>& anchors, const DetectorParams& params, Size frame,
                                 Size resized)
{
    std::vector<Detection> candidates;
    for (const Anchor& anchor : anchors)
        if (Detection detection = decode(anchor, !anchor.keypoints.empty()); detection.score > params.scoreThreshold)
            candidates.push_back(std::move(detection));

    const auto toFrame = [&](Point2d point) {
        return Point2d(point.x * frame.width / resized.width, point.y * frame.height / resized.height);
    };
    std::vector<Detection> found = suppress(candidates, params.nmsThreshold);
    for (Detection& detection : found)
    {
        detection.box = Rect2d(toFrame(detection.box.tl()), toFrame(detection.box.br())) & Rect2d(Rect({}, frame));
        for (Point2f& point : detection.keypoints)
            point = toFrame(point);
    }
    return found;
}

std::vector<Detection> detect(const Ptr<Model>& model, const DetectorParams& params, Size frame)
{
    std::vector<Detection> found(3);
    Detector::create(model, params)->detect(UMat::zeros(frame, CV_8UC3), found);
    return found;
}

/// Without the boxes that lay wholly outside the frame.
std::vector<Detection> visible(const std::vector<Detection>& all)
{
    std::vector<Detection> result;
    std::copy_if(all.begin(), all.end(), std::back_inserter(result), [](const auto& one) { return !one.box.empty(); });
    return result;
}

void expectSame(const std::vector<Detection>& allExpected, const std::vector<Detection>& found)
{
    constexpr double pixels = 0.01;
    const std::vector<Detection> expected = visible(allExpected);
    ASSERT_EQ(expected.size(), found.size());
    for (size_t i = 0; i < found.size(); ++i)
    {
        SCOPED_TRACE(i);
        ASSERT_NEAR(expected[i].score, found[i].score, 1e-6);
        ASSERT_EQ(expected[i].classId, found[i].classId);
        ASSERT_LE(cv::norm(expected[i].box.tl() - found[i].box.tl()), pixels) << expected[i].box << found[i].box;
        ASSERT_LE(cv::norm(expected[i].box.br() - found[i].box.br()), pixels) << expected[i].box << found[i].box;
        ASSERT_EQ(expected[i].keypoints.size(), found[i].keypoints.size());
        for (size_t k = 0; k < found[i].keypoints.size(); ++k)
            ASSERT_LE(cv::norm(expected[i].keypoints[k] - found[i].keypoints[k]), pixels);
    }
}

class Xmcl_DetectorHead : public testing::TestWithParam<Precision>
{
protected:
    DetectorParams preset(const String& name) const
    {
        DetectorParams params = DetectorParams::preset(name);
        params.precision = GetParam();
        return params;
    }

    const Size input{448, 384};
    const std::vector<Anchor> anchors = randomAnchors(input, 3, 0);
    const Ptr<Model> model = yoloxModel(input, anchors);
};

TEST_P(Xmcl_DetectorHead, keeps_all_survivors_of_thousands_of_candidates)
{
    const DetectorParams params = preset("yolox");
    const std::vector<Detection> expected = reference(anchors, params, input, input);
    ASSERT_GT(expected.size(), 1000u);
    expectSame(expected, detect(model, params, input));
}

TEST_P(Xmcl_DetectorHead, obeys_its_thresholds)
{
    DetectorParams params = preset("yolox");
    for (const auto& [score, nms] : {std::pair(0.0f, 1.0f), {0.0f, 0.0f}, {0.9f, 0.1f}, {1.0f, 0.45f}})
    {
        SCOPED_TRACE(cv::format("score %g, NMS %g", score, nms));
        params.scoreThreshold = score;
        params.nmsThreshold = nms;
        expectSame(reference(anchors, params, input, input), detect(model, params, input));
    }
}

TEST_P(Xmcl_DetectorHead, keeps_only_the_best_under_a_cap)
{
    DetectorParams params = preset("yolox");
    params.maxDetections = 7;
    std::vector<Detection> expected = visible(reference(anchors, params, input, input));
    expected.resize(7);
    expectSame(expected, detect(model, params, input));
}

TEST_P(Xmcl_DetectorHead, maps_boxes_back_to_the_frame)
{
    const DetectorParams params = preset("yolox");
    const Ptr<Detector> detector = Detector::create(model, params);
    for (const auto& [frame, resized] : {std::pair(Size(1001, 563), Size(448, 251)), {Size(75, 131), Size(219, 384)}})
    {
        SCOPED_TRACE(frame);
        std::vector<Detection> found;
        detector->detect(Mat::zeros(frame, CV_8UC3), found);
        expectSame(reference(anchors, params, frame, resized), found);
    }
}

TEST_P(Xmcl_DetectorHead, decodes_faces_with_keypoints)
{
    const Size faceInput(160, 128);
    const std::vector<Anchor> faces = randomAnchors(faceInput, 1, 5);
    DetectorParams params = preset("yunet");
    params.scoreThreshold = 0.6f;
    const std::vector<Detection> expected = reference(faces, params, Size(640, 400), Size(160, 100));
    ASSERT_GT(expected.size(), 20u);
    expectSame(expected, detect(yunetModel(faceInput, faces), params, Size(640, 400)));
}

INSTANTIATE_TEST_CASE_P(/**/, Xmcl_DetectorHead, allPrecisions());

TEST(Xmcl_Detector, runs_a_network)
{
    const Ptr<Detector> detector = Detector::create(convolutionalDetectorModel(64), DetectorParams::preset("yolox"));
    const Mat frame = randomArray({90, 120}, CV_8UC3);
    UMat onDevice;
    frame.copyTo(onDevice);
    std::vector<Detection> fromUMat, fromMat, withOwnDevice;
    detector->detect(onDevice, fromUMat);
    detector->detect(frame, fromMat);
    withoutOpenCVDevice([&] { detector->detect(frame, withOwnDevice); });
    EXPECT_FALSE(fromUMat.empty());
    expectSame(fromUMat, fromMat);
    expectSame(fromUMat, withOwnDevice);
}

TEST(Xmcl_Detector, has_the_published_presets)
{
    const DetectorParams yolox = DetectorParams::preset("yolox");
    EXPECT_EQ(0.3f, yolox.scoreThreshold);
    EXPECT_EQ(0.45f, yolox.nmsThreshold);
    EXPECT_EQ(114, yolox.image.padValue);
    const ConstantOutput head{"output", {1, 84, 85}, std::vector<double>(84 * 85)};
    const Ptr<Detector> detector = Detector::create(constantModel({64, 64}, {head}), yolox);
    EXPECT_EQ("person", detector->getLabel(0));
    EXPECT_EQ("toothbrush", detector->getLabel(79));
    EXPECT_EQ("80", detector->getLabel(80));
    // A model with another number of classes was not trained on the preset's.
    const ConstantOutput threeClasses{"output", {1, 84, 8}, std::vector<double>(84 * 8)};
    EXPECT_EQ("0", Detector::create(constantModel({64, 64}, {threeClasses}), yolox)->getLabel(0));

    const DetectorParams yunet = DetectorParams::preset("yunet");
    EXPECT_EQ(0.9f, yunet.scoreThreshold);
    EXPECT_EQ(0.3f, yunet.nmsThreshold);
}

TEST(Xmcl_Detector, shows_the_outputs_when_the_preset_does_not_fit)
{
    const Size input(64, 64);
    const Ptr<Model> classifier = constantModel(input, {{"logits", {1, 10}, std::vector<double>(10)}});
    const Ptr<Model> tooFewRows = constantModel(input, {{"output", {1, 80, 8}, std::vector<double>(640)}});
    EXPECT_TRUE(failsWith([&] { detect(classifier, DetectorParams::preset("yolox"), input); }, "1x10"));
    EXPECT_TRUE(failsWith([&] { detect(tooFewRows, DetectorParams::preset("yolox"), input); }, "1x80x8"));
    EXPECT_TRUE(failsWith([&] { detect(tooFewRows, DetectorParams::preset("yunet"), input); }, "1x80x8"));
}

TEST(Xmcl_Detector, refuses_bad_arguments)
{
    const Ptr<Model> model = convolutionalDetectorModel(64);
    DetectorParams params = DetectorParams::preset("yolox");
    EXPECT_TRUE(failsWith([] { DetectorParams::preset("yolo"); }, "yunet"));
    EXPECT_TRUE(failsWith([] { DetectorParams::preset("imagenet"); }, "Classifier"));
    EXPECT_TRUE(failsWith([&] { Detector::create(model, DetectorParams()); }, "DetectorParams::preset"));
    EXPECT_TRUE(failsWith([&] { Detector::create(Ptr<Model>(), params); }, "readModel"));
    std::vector<Detection> found;
    EXPECT_TRUE(failsWith([&] { Detector::create(model, params)->detect(UMat(), found); }, "frame is empty"));
    params.scoreThreshold = 30;
    EXPECT_TRUE(failsWith([&] { Detector::create(model, params); }, "scoreThreshold"));
}

} // namespace
} // namespace opencv_test
