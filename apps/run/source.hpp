#pragma once

#include <opencv2/videoio.hpp>

#include <stdexcept>
#include <string>

namespace xmcl_command {

struct UnreadableSource : std::runtime_error
{
    using std::runtime_error::runtime_error;
};

/// The frames of a video file, an image, numbered images, a camera or a stream.
class Source
{
public:
    /// Throws UnreadableSource unless there is a frame to read.
    explicit Source(const std::string& name);

    static bool isFile(const std::string& name);
    static bool isImage(const std::string& name);

    /// These are zero if unknown.
    double framesPerSecond() const { return framesPerSecond_; }
    int declaredFrames() const { return declaredFrames_; }

    /// Returns false at the end.
    bool read(cv::Mat& frame);

private:
    void open(const std::string& name);

    double framesPerSecond_ = 0;
    int declaredFrames_ = 0;
    cv::VideoCapture capture_;
    cv::Mat firstFrame_;
};

} // namespace xmcl_command
