// Each head is built from its format's description, and holds one object for a frame of the input's size.
#include "test_precomp.hpp"

namespace opencv_test {
namespace {

const Size kInput(64, 64);
constexpr int kCells = 8 * 8 + 4 * 4 + 2 * 2;
constexpr int kAnchor = 5;
const Rect2d kBox(8, 16, 32, 16);

/// All rows but one are `empty`.
ConstantOutput head(const std::string& name, int anchors, const std::vector<double>& row, double empty = 0)
{
    ConstantOutput output{name, {1, anchors, int64_t(row.size())}, std::vector<double>(anchors * row.size(), empty)};
    std::copy(row.begin(), row.end(), &output.values[kAnchor * row.size()]);
    return output;
}

ConstantOutput anchorsLast(const ConstantOutput& rows)
{
    const Mat columns = Mat(rows.values).reshape(1, int(rows.shape[1])).t();
    return {rows.name, {1, rows.shape[2], rows.shape[1]}, columns.reshape(1, 1)};
}

Detection expectObject(const String& preset, const std::vector<ConstantOutput>& outputs, int classId, double score,
                       OutputArray instances = noArray())
{
    SCOPED_TRACE(preset);
    std::vector<Detection> found;
    Detector::create(constantModel(kInput, outputs), DetectorParams::preset(preset))
        ->detect(Frame(Mat::zeros(kInput, CV_8UC3)), found, instances);
    EXPECT_EQ(1u, found.size());
    found.resize(1);
    EXPECT_LE(cv::norm(kBox.tl() - found[0].box.tl()) + cv::norm(kBox.br() - found[0].box.br()), 1e-3) << found[0].box;
    EXPECT_EQ(classId, found[0].classId);
    EXPECT_EQ(kAnchor, found[0].anchor);
    EXPECT_NEAR(score, found[0].score, 1e-5);
    return found[0];
}

TEST(Xmcl_Presets, decode_boxes)
{
    expectObject("yolov5", {head("output0", 3 * kCells, {24, 24, 32, 16, 0.8, 0.1, 0.2, 0.9})}, 2, 0.72);
    expectObject("yolov8", {anchorsLast(head("output0", kCells, {24, 24, 32, 16, 0.1, 0.7, 0.2}))}, 1, 0.7);
    expectObject("yolov10", {head("output0", 30, {8, 16, 40, 32, 0.6, 17})}, 17, 0.6);
    expectObject("rtdetr", {head("output0", 30, {0.375, 0.375, 0.5, 0.25, 0.1, 0.1, 0.8})}, 2, 0.8);
    expectObject("ultraface", {head("scores", 30, {0.1, 0.9}), head("boxes", 30, {0.125, 0.25, 0.625, 0.5})}, 0, 0.9);
    expectObject("detr", {head("logits", 30, {0, std::log(8), 0}), head("pred_boxes", 30, {0.375, 0.375, 0.5, 0.25})},
                 1, 0.8);
}

TEST(Xmcl_Presets, decode_keypoints)
{
    std::vector<double> row = {24, 24, 32, 16, 0.9};
    for (int point = 0; point < 17; ++point)
        row.insert(row.end(), {10.0 + point, 50.0 - point, point / 16.0});
    const Detection person = expectObject("yolov8-pose", {anchorsLast(head("output0", kCells, row))}, 0, 0.9);
    ASSERT_EQ(17u, person.keypoints.size());
    EXPECT_EQ(Point2f(14, 46), person.keypoints[4]);
    EXPECT_EQ(0.25f, person.keypointScores.at(4));

    // With two anchors to a cell, the sixth is in the third cell, whose middle is at (20, 4).
    constexpr int anchors = 2 * 8 * 8 + 6 * 4 * 4;
    const Detection face = expectObject(
        "blazeface", {head("regressors", anchors, {4, 20, 32, 16, -3, 19}), head("classificators", anchors, {2}, -9)},
        0, 1 / (1 + std::exp(-2)));
    EXPECT_EQ(std::vector<Point2f>{Point2f(17, 23)}, face.keypoints);
}

TEST(Xmcl_Presets, decode_instance_masks)
{
    std::vector<double> row = {24, 24, 32, 16, 0.9, 2};
    row.resize(5 + 32);
    // The first prototype is positive on the left 24 pixels of the input.
    ConstantOutput prototypes{"output1", {1, 32, 16, 16}, std::vector<double>(32 * 16 * 16, -1)};
    Mat(16, 16, CV_64F, prototypes.values.data()).colRange(0, 6).setTo(1);
    Mat instances, expected(kInput, CV_32S, Scalar(-1));
    expected(Rect(8, 16, 16, 16)).setTo(0);
    expectObject("yolov8-seg", {anchorsLast(head("output0", kCells, row)), prototypes}, 0, 0.9, instances);
    EXPECT_TRUE(isNear(instances, expected));
}

} // namespace
} // namespace opencv_test
