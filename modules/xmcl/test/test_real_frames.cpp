// Published detectors on real frames, against boxes and keypoints from OpenCV and ONNX Runtime. It needs no video
// library: test/pipeline/host_pipeline.py writes the frames and the boxes into the folder that XMCL_TEST_FRAMES names.
#include "test_precomp.hpp"

#include "test_data.hpp"

#include <fstream>
#include <iostream>

namespace opencv_test {
namespace {

Mat readFrame(const std::string& folder, const FileNode& entry)
{
    Mat frame(static_cast<int>(entry["height"]), static_cast<int>(entry["width"]), CV_8UC3);
    std::ifstream file(folder + "/" + entry["file"].string(), std::ios::binary);
    CV_Assert(file.read(frame.ptr<char>(), static_cast<std::streamsize>(frame.total() * frame.elemSize())));
    return frame;
}

std::vector<Detection> readDetections(const FileNode& entries)
{
    std::vector<Detection> detections;
    for (const FileNode& entry : entries)
    {
        Detection& detection = detections.emplace_back();
        entry["box"] >> detection.box;
        entry["score"] >> detection.score;
        entry["class"] >> detection.classId;
        for (const FileNode& point : entry["keypoints"])
            point >> detection.keypoints.emplace_back();
    }
    return detections;
}

std::vector<Point2f> cornersAndKeypoints(const Detection& detection)
{
    std::vector<Point2f> points{detection.box.tl(), detection.box.br()};
    points.insert(points.end(), detection.keypoints.begin(), detection.keypoints.end());
    return points;
}

bool agree(const Detection& a, const Detection& b)
{
    return a.classId == b.classId && std::abs(a.score - b.score) <= 0.05 && a.keypoints.size() == b.keypoints.size() &&
           cv::norm(cornersAndKeypoints(a), cornersAndKeypoints(b), NORM_INF) <= 3;
}

struct Agreement
{
    void add(const std::vector<Detection>& these, const std::vector<Detection>& others)
    {
        for (const Detection& one : these)
            agreeing += std::any_of(others.begin(), others.end(), [&](const auto& other) { return agree(one, other); });
        total += these.size();
    }

    size_t agreeing = 0;
    size_t total = 0;
};

typedef testing::TestWithParam<std::tuple<std::string, Precision>> Xmcl_RealFrames;

TEST_P(Xmcl_RealFrames, agree_with_the_host_pipeline)
{
    const auto& [modelName, precision] = GetParam();
    const std::string folder = xmcl_test::environmentVariable("XMCL_TEST_FRAMES");
    if (folder.empty())
        XMCL_SKIP("XMCL_TEST_FRAMES is not set; test/pipeline/test_boxes.py sets it and runs this test");
    const std::string modelPath = xmcl_test::dataPath("models/" + modelName + ".onnx");
    XMCL_REQUIRE_FILE(modelPath);

    const FileStorage boxes(folder + "/" + modelName + ".json", FileStorage::READ);
    ASSERT_TRUE(boxes.isOpened());
    DetectorParams params = DetectorParams::preset(boxes["preset"].string());
    params.precision = precision;
    const Ptr<Detector> detector = Detector::create(readModel(modelPath), params);

    Agreement ours, hosts;
    for (const FileNode& entry : boxes["frames"])
    {
        UMat frame;
        readFrame(folder, entry).copyTo(frame);
        std::vector<Detection> found;
        detector->detect(frame, found);
        const std::vector<Detection> expected = readDetections(entry["detections"]);
        ours.add(found, expected);
        hosts.add(expected, found);
    }
    std::cout << modelName << ": " << ours.agreeing << " of xmcl's " << ours.total << " boxes agree, and "
              << hosts.agreeing << " of the host's " << hosts.total << std::endl;
    ASSERT_GT(hosts.total, 0u);
    EXPECT_GE(20 * ours.agreeing, 19 * ours.total);
    EXPECT_GE(20 * hosts.agreeing, 19 * hosts.total);
}

INSTANTIATE_TEST_CASE_P(/**/, Xmcl_RealFrames,
                        testing::Combine(testing::Values("yolox_nano", "yunet_s_640", "yunet_n_dynamic"),
                                         allPrecisions()));

} // namespace
} // namespace opencv_test
