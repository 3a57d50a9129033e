#include "precomp.hpp"

#include "errors.hpp"
#include "inputs.hpp"
#include "xmclrt/tasks.hpp"

namespace cv::xmcl {

struct Crops::Impl
{
    xmclrt::CropStyle style;
    /// One of these two: a row for each crop, or a detector's table.
    Mat rows;
    UMat detections{};
};

namespace {

namespace table = xmclrt::detection_table;
using Kind = xmclrt::CropStyle::Kind;

/// `toRow` gives a vector of floats.
template <typename Item, typename ToRow>
Crops cropsOnHost(const xmclrt::CropStyle& style, const std::vector<Item>& items, ToRow toRow)
{
    Mat rows;
    for (const Item& item : items)
        rows.push_back(Mat(toRow(item), true).reshape(1, 1));
    return {std::make_shared<Crops::Impl>(Crops::Impl{style, rows})};
}

Crops cropsOnDevice(const xmclrt::CropStyle& style, const DeviceDetections& detections)
{
    if (detections.table.type() != CV_32F || detections.table.cols < table::FirstKeypoint)
        XMCL_ERROR(Uninitialised, "The detections are empty. Get them from Detector::detect().");
    return {std::make_shared<Crops::Impl>(Crops::Impl{style, {}, detections.table})};
}

xmclrt::CropStyle alignment(const std::vector<Point2f>& target, int pointColumns)
{
    if (target.size() < 2)
        XMCL_BAD_ARG("Aligning crops takes at least two points, not %zu", target.size());
    return {Kind::Keypoints, 1, Mat(target).reshape(1, 1), pointColumns};
}

/// The rows that are in use, from the first column that the style reads.
xmclrt::DeviceTensor bindDetections(Job& job, const UMat& detections, const xmclrt::CropStyle& style)
{
    const Array array(detections);
    const Location start = locate(job, array);
    float header[2] = {};
    xmclrt::readBuffer(job.queue(), start.buffer, start.offset, sizeof header, header);
    if (!(header[table::Count] >= 0 && header[table::Count] < static_cast<float>(detections.rows)))
        XMCL_BAD_ARG("The table of detections has been changed: its count is %g", header[table::Count]);
    if (header[table::KeypointCount] * 2 < static_cast<float>(style.target.size()))
        XMCL_BAD_ARG("The template has %zu points, but the detections have %g keypoints", style.target.size() / 2,
                     header[table::KeypointCount]);

    const int first = style.kind == Kind::Keypoints ? table::FirstKeypoint : table::X;
    return {{xmclrt::DType::F32, {static_cast<int64_t>(header[table::Count]), detections.cols - first}},
            start.buffer,
            start.offset + array.step(0) + first * sizeof(float),
            {static_cast<int64_t>(array.step(0) / sizeof(float)), 1}};
}

} // namespace

Crops Crops::rects(const std::vector<Rect2d>& rects)
{
    return cropsOnHost({Kind::Boxes}, rects, [](const Rect2f& rect) {
        return std::vector{rect.x, rect.y, rect.width, rect.height};
    });
}

Crops Crops::rotatedRects(const std::vector<RotatedRect>& rects)
{
    return cropsOnHost({Kind::TurnedBoxes}, rects, [](const RotatedRect& rect) {
        return std::vector{rect.center.x, rect.center.y, rect.size.width, rect.size.height, rect.angle};
    });
}

Crops Crops::transforms(const std::vector<Matx23d>& transforms)
{
    return cropsOnHost({Kind::Transforms}, transforms,
                       [](const Matx23d& matrix) { return std::vector<float>(matrix.val, matrix.val + 6); });
}

Crops Crops::aligned(const std::vector<std::vector<Point2f>>& keypoints, const std::vector<Point2f>& target)
{
    return cropsOnHost(alignment(target, 2), keypoints, [&](std::vector<Point2f> points) {
        if (points.size() < target.size())
            XMCL_BAD_ARG("The template has %zu points, but a set of keypoints has %zu", target.size(), points.size());
        points.resize(target.size());
        return points;
    });
}

Crops Crops::aligned(const DeviceDetections& detections, const std::vector<Point2f>& target)
{
    return cropsOnDevice(alignment(target, table::keypointColumns), detections);
}

Crops Crops::boxes(const DeviceDetections& detections, double scale)
{
    return cropsOnDevice({Kind::Boxes, static_cast<float>(scale)}, detections);
}

xmclrt::CroppedFrame bindCrops(Job& job, const Frame& frame, const Crops& crops)
{
    const std::shared_ptr<const Crops::Impl> given = crops.impl ? crops.impl : Crops::rects({}).impl;
    const auto& [style, rows, detections] = *given;
    if (!detections.empty())
        return {bindFrame(job, frame), bindDetections(job, detections, style), style};
    // With no rows the matrix has no columns either, and any number of them is as true.
    const int64_t columns = rows.empty() ? std::max<int64_t>(6, static_cast<int64_t>(style.target.size())) : rows.cols;
    const cl_mem buffer = rows.empty() ? nullptr : job.upload(rows.data, rows.total() * sizeof(float));
    return {bindFrame(job, frame), {{xmclrt::DType::F32, {rows.rows, columns}}, buffer, 0, {}}, style};
}

} // namespace cv::xmcl
