#pragma once

#include <opencv2/videoio.hpp>

#include <string>

namespace xmcl_command {

/// The frames of a video file, an image, numbered images, a camera or a stream.
class Source
{
public:
    /// Throws unless there is a frame to read.
    explicit Source(std::string name);

    const std::string& name() const { return name_; }
    bool isImage() const { return isImage_; }
    /// These are zero if unknown.
    double framesPerSecond() const { return framesPerSecond_; }
    int declaredFrames() const { return declaredFrames_; }

    /// Returns false at the end.
    bool read(cv::Mat& frame);
    void close();

private:
    void open();

    std::string name_;
    bool isImage_ = false;
    bool isOpen_ = false;
    double framesPerSecond_ = 0;
    int declaredFrames_ = 0;
    cv::VideoCapture capture_;
    cv::Mat firstFrame_;
};

} // namespace xmcl_command
