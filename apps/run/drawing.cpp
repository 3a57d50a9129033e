#include "drawing.hpp"

#include <fmt/core.h>
#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <array>

namespace xmcl_command {
namespace {

/// All are light, so that black text on them can be read.
cv::Scalar colourOf(int classId)
{
    static const std::array<cv::Scalar, 7> palette = {{{100, 235, 80},
                                                       {255, 200, 90},
                                                       {60, 190, 255},
                                                       {255, 150, 230},
                                                       {80, 240, 240},
                                                       {150, 140, 255},
                                                       {230, 240, 130}}};
    return palette[classId % palette.size()];
}

/// Text and lines grow with the frame.
int zoomFor(const cv::Mat& frame)
{
    return 1 + std::min(frame.cols, frame.rows) / 900;
}

int captionHeight(const cv::Mat& frame)
{
    return 18 * zoomFor(frame);
}

/// Moves the caption from `corner` as far as it takes to keep it inside the frame.
void drawCaption(cv::Mat& frame, cv::Point corner, const std::string& label, float score, int classId)
{
    constexpr int font = cv::FONT_HERSHEY_SIMPLEX;
    const int zoom = zoomFor(frame);
    const double fontScale = 0.45 * zoom;
    const std::string text = fmt::format("{} {:.2f}", label, score);
    const cv::Size size(cv::getTextSize(text, font, fontScale, zoom, nullptr).width + 4 * zoom, captionHeight(frame));
    corner = {std::max(0, std::min(corner.x, frame.cols - size.width)), std::max(0, corner.y)};
    cv::rectangle(frame, cv::Rect(corner, size), colourOf(classId), cv::FILLED);
    cv::putText(frame, text, corner + cv::Point(2, 13) * zoom, font, fontScale, cv::Scalar::all(0), zoom, cv::LINE_AA);
}

} // namespace

void drawDetection(cv::Mat& frame, const cv::xmcl::Detection& detection, const std::string& label)
{
    const cv::Rect box = detection.box;
    const cv::Scalar colour = colourOf(detection.classId);
    cv::rectangle(frame, box, colour, 2 * zoomFor(frame));
    for (const cv::Point2f& point : detection.keypoints)
        cv::circle(frame, point, 3 * zoomFor(frame), colour, cv::FILLED, cv::LINE_AA);
    drawCaption(frame, {box.x, box.y - captionHeight(frame)}, label, detection.score, detection.classId);
}

void drawClassification(cv::Mat& frame, const cv::xmcl::Classification& guess, const std::string& label, int rank)
{
    drawCaption(frame, {0, rank * captionHeight(frame)}, label, guess.score, guess.classId);
}

void drawSegments(cv::Mat& frame, const cv::Mat_<ushort>& classIds)
{
    frame.forEach<cv::Vec3b>([&](cv::Vec3b& pixel, const int* position) {
        const int classId = classIds(position);
        for (int channel = 0; channel < 3 && classId != 0; ++channel)
            pixel[channel] = static_cast<uchar>((pixel[channel] + colourOf(classId)[channel]) / 2);
    });
}

} // namespace xmcl_command
