#include "video_file.hpp"

#include "ffmpeg_path.hpp"
#include "files.hpp"

#include <fmt/core.h>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <cctype>
#include <stdexcept>

namespace xmcl_command {
namespace {

constexpr double kDefaultFramesPerSecond = 25;

std::string lowerCaseExtension(const std::string& path)
{
    std::string extension = std::filesystem::path(path).extension().string();
    std::transform(extension.begin(), extension.end(), extension.begin(),
                   [](unsigned char letter) { return static_cast<char>(std::tolower(letter)); });
    return extension;
}

std::optional<int> codecFor(const std::string& extension)
{
    if (extension == ".avi")
        return cv::VideoWriter::fourcc('M', 'J', 'P', 'G');
    if (extension == ".mp4" || extension == ".mov" || extension == ".mkv")
        return cv::VideoWriter::fourcc('m', 'p', '4', 'v');
    return std::nullopt;
}

cv::Mat letterboxed(const cv::Mat& frame, cv::Size size)
{
    const double ratio = std::min(double(size.width) / frame.cols, double(size.height) / frame.rows);
    const cv::Size inner(std::max(1, cvRound(frame.cols * ratio)), std::max(1, cvRound(frame.rows * ratio)));
    const cv::Point corner((size.width - inner.width) / 2, (size.height - inner.height) / 2);
    cv::Mat result = cv::Mat::zeros(size, frame.type());
    cv::resize(frame, result(cv::Rect(corner, inner)), inner, 0, 0, cv::INTER_AREA);
    return result;
}

cv::Size evenSize(cv::Size size)
{
    return {size.width + size.width % 2, size.height + size.height % 2};
}

/// VideoWriter would drop the last row or column of an odd size.
cv::Mat paddedToEvenSize(const cv::Mat& frame)
{
    const cv::Size padding = evenSize(frame.size()) - frame.size();
    if (padding == cv::Size())
        return frame;
    cv::Mat padded;
    cv::copyMakeBorder(frame, padded, 0, padding.height, 0, padding.width, cv::BORDER_REPLICATE);
    return padded;
}

int64_t countFrames(const std::string& path)
{
    constexpr int undecodedPackets = -1;
    cv::VideoCapture capture(pathForFFmpeg(path), cv::CAP_FFMPEG, {cv::CAP_PROP_FORMAT, undecodedPackets});
    int64_t frames = 0;
    while (capture.grab())
        ++frames;
    return frames;
}

} // namespace

VideoFile::VideoFile(std::string path)
    : path_(std::move(path)), extension_(lowerCaseExtension(path_)), codec_(codecFor(extension_))
{
    if (isImage() && !cv::haveImageWriter(extension_))
        throw std::runtime_error(fmt::format(
            "cannot tell the format of '{}'; end it in .avi, .mp4, .mov or .mkv, or for one frame in .jpg or .png",
            path_));
}

void VideoFile::write(const cv::Mat& frame, double framesPerSecond)
{
    if (isImage())
    {
        std::vector<uchar> bytes;
        if (!cv::imencode(extension_, frame, bytes))
            throw std::runtime_error(fmt::format("cannot encode the image '{}'", path_));
        return writeFile(path_, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    }
    if (frames_ == 0)
    {
        size_ = frame.size();
        const double rate = framesPerSecond > 0 ? framesPerSecond : kDefaultFramesPerSecond;
        if (!writer_.open(pathForFFmpeg(path_), cv::CAP_FFMPEG, *codec_, rate, evenSize(size_)))
            throw std::runtime_error(fmt::format("cannot write '{}' as a video of {}x{} at {:g} frames per second",
                                                 path_, size_.width, size_.height, rate));
    }
    writer_.write(paddedToEvenSize(frame.size() == size_ ? frame : letterboxed(frame, size_)));
    ++frames_;
}

void VideoFile::close()
{
    if (!writer_.isOpened())
        return;
    writer_.release();
    // VideoWriter does not report a failed write, so the file itself has to tell.
    if (const int64_t found = countFrames(path_); found != frames_)
        throw std::runtime_error(
            fmt::format("only {} of {} frames reached '{}'; is the disk full?", found, frames_, path_));
}

} // namespace xmcl_command
