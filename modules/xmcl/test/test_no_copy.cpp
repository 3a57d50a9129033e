// Counts the process's OpenCL calls from outside, through a loader layer.
#include "test_precomp.hpp"

#ifdef XMCL_STANDALONE

#include "layer.hpp"
#include "scratch.hpp"
#include "test_data.hpp"

namespace opencv_test {
namespace {

namespace layer = xmcl_test::layer;

constexpr int kFrames = 5;

/// Counts the calls of a few frames, after two that warm up. A kernel of OpenCV's writes each frame.
layer::Counters steadyState(const std::function<void(const UMat&)>& process)
{
    UMat camera, frame;
    randomArray({480, 640}, CV_8UC3).copyTo(camera);
    for (int number = -2; number < kFrames; ++number)
    {
        if (number == 0)
            layer::resetCounters();
        cv::add(camera, Scalar::all(number + 3), frame);
        process(frame);
    }
    ocl::finish();
    return layer::counters();
}

testing::AssertionResult staysOnDevice(const layer::Counters& calls)
{
    if (calls.launches > kFrames && calls.uploads == 0 && calls.allocations == 0 && calls.builds == 0 &&
        calls.readOrMappedBytes < kFrames * 64 * 1024)
        return testing::AssertionSuccess();
    return testing::AssertionFailure() << calls.launches << " launches, " << calls.uploads << " uploads, "
                                       << calls.allocations << " allocations, " << calls.builds << " builds, "
                                       << calls.readOrMappedBytes << " bytes read or mapped";
}

class Xmcl_NoCopy : public testing::TestWithParam<Precision>
{
protected:
    void SetUp() override { ASSERT_TRUE(layer::isActive()); }

    void detect(InputArray frame)
    {
        if (!detector_)
        {
            DetectorParams params = DetectorParams::preset("yolox");
            params.precision = GetParam();
            detector_ = Detector::create(convolutionalDetectorModel(64), params);
        }
        std::vector<Detection> found;
        detector_->detect(frame, found);
        EXPECT_FALSE(found.empty());
    }

private:
    Ptr<Detector> detector_;
};

TEST_P(Xmcl_NoCopy, detector_reads_back_only_boxes)
{
    EXPECT_TRUE(staysOnDevice(steadyState([&](const UMat& frame) { detect(frame); })));
    EXPECT_TRUE(staysOnDevice(steadyState([&](const UMat& frame) { detect(frame(Rect(3, 5, 601, 400))); })));
}

TEST_P(Xmcl_NoCopy, deliberate_copies_are_caught)
{
    Mat onHost;
    EXPECT_FALSE(staysOnDevice(steadyState([&](const UMat& frame) {
        frame.copyTo(onHost);
        detect(frame);
    })));
    UMat onDevice;
    EXPECT_FALSE(staysOnDevice(steadyState([&](const UMat&) {
        onHost.copyTo(onDevice);
        detect(onDevice);
    })));
}

TEST_P(Xmcl_NoCopy, graph_reads_back_nothing)
{
    GraphParams params;
    params.precision = GetParam();
    params.setImage("image", DetectorParams::preset("yolox").image);
    const Ptr<Graph> graph = Graph::create(convolutionalDetectorModel(64), params);
    UMat head;
    const layer::Counters calls = steadyState([&](const UMat& frame) { graph->run(frame, head); });
    EXPECT_TRUE(staysOnDevice(calls));
    EXPECT_EQ(0, calls.readOrMappedBytes);
}

TEST_P(Xmcl_NoCopy, custom_operator_stays_in_the_graph)
{
    GraphParams params;
    params.precision = GetParam();
    const Ptr<Graph> graph = Graph::create(modelWithCustomOperator(), params);
    UMat input;
    randomArray({1, 2, 3}, CV_32F).copyTo(input);
    std::vector<UMat> outputs;
    for (const bool submits : {false, true})
    {
        const layer::Counters calls =
            steadyState([&](const UMat&) { submits ? graph->submit(input)->wait() : graph->run(input, outputs); });
        EXPECT_TRUE(staysOnDevice(calls));
        EXPECT_EQ(0, calls.readOrMappedBytes);
    }
}

TEST_P(Xmcl_NoCopy, cascade_reads_back_only_a_count)
{
    DetectorParams first = DetectorParams::preset("yolox");
    first.precision = GetParam();
    first.maxDetections = 3;
    const Ptr<Detector> detector = Detector::create(convolutionalDetectorModel(64), first);
    GraphParams second;
    second.setImage("image", ImageParams());
    const Ptr<Graph> graph = Graph::create(meanColourModel(8), second);
    DeviceDetections found;
    UMat logits;
    const layer::Counters calls = steadyState([&](const UMat& frame) {
        detector->detect(Frame(frame), found);
        graph->run(Frame(frame), Crops::boxes(found), logits);
    });
    EXPECT_EQ(3, logits.size[0]);
    EXPECT_TRUE(staysOnDevice(calls));
    EXPECT_LE(calls.readOrMappedBytes, kFrames * 8);
}

// It takes long to compile, so scripts/full.sh runs it.
TEST_P(Xmcl_NoCopy, DISABLED_face_cascade_reads_back_only_a_count)
{
    const std::string finder = xmcl_test::dataPath("models/yunet_s_640.onnx");
    const std::string mesher = xmcl_test::dataPath("models/mp_face_landmark.tflite");
    XMCL_REQUIRE_FILE(finder);
    XMCL_REQUIRE_FILE(mesher);
    DetectorParams first = DetectorParams::preset("yunet");
    first.precision = GetParam();
    // The frames are noise, so the best anchors stand in for faces.
    first.scoreThreshold = 0;
    first.maxDetections = 3;
    const Ptr<Detector> detector = Detector::create(readModel(finder), first);
    GraphParams second;
    second.precision = GetParam();
    second.setImage("input_1", ImageParams());
    const Ptr<Graph> mesh = Graph::create(readModel(mesher), second);
    const std::vector<Point2f> upright = {{70, 74}, {122, 74}, {96, 104}, {75, 131}, {117, 131}};
    DeviceDetections faces;
    std::vector<UMat> landmarks;
    const layer::Counters calls = steadyState([&](const UMat& frame) {
        detector->detect(Frame(frame), faces);
        mesh->run(Frame(frame), Crops::aligned(faces, upright), landmarks);
    });
    EXPECT_EQ(3, landmarks.at(0).size[0]);
    EXPECT_TRUE(staysOnDevice(calls));
    EXPECT_LE(calls.readOrMappedBytes, kFrames * 8);
}

INSTANTIATE_TEST_CASE_P(/**/, Xmcl_NoCopy, allPrecisions());

TEST(Xmcl_ProgramCache, second_process_builds_nothing_from_source)
{
    const xmcl_test::ScratchFolder folder;
    const std::string report = folder.path() / "calls.json";
    const xmcl_test::ScopedVariable cacheVariable("XMCL_CACHE_DIR", folder.path() / "cache");
    const xmcl_test::ScopedVariable reportVariable("XMCL_LAYER_REPORT", report);
    const xmcl_test::ScopedVariable programVariable("PROGRAM", std::filesystem::read_symlink("/proc/self/exe"));
    const auto runProcess = [&] {
        EXPECT_EQ(0, std::system("env -u GTEST_TOTAL_SHARDS -u GTEST_SHARD_INDEX "
                                 R"("$PROGRAM" --gtest_filter=Xmcl_Detector.runs_a_network >/dev/null)"));
        return FileStorage(report, FileStorage::READ);
    };

    const FileStorage first = runProcess();
    EXPECT_GT(int(first["programs_from_source"]), 0);
    const FileStorage second = runProcess();
    EXPECT_GT(int(second["launches"]), 0);
    EXPECT_EQ(0, int(second["programs_from_source"]));
}

} // namespace
} // namespace opencv_test

#endif
