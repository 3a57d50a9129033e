#pragma once

#include <opencv2/videoio.hpp>

#include <optional>
#include <string>

namespace xmcl_command {

/// A video or a single image, as its extension says. Its first frame creates it.
class VideoFile
{
public:
    /// Throws if the extension is unknown.
    explicit VideoFile(std::string path);

    bool isImage() const { return !codec_; }

    /// The first frame sets the rate, and the size, which is padded to be even. A frame of another size is letterboxed.
    void write(const cv::Mat& frame, double framesPerSecond);
    /// Throws if any frame did not reach the file. The destructor also finishes the file, without that check.
    void close();

private:
    std::string path_;
    std::string extension_;
    std::optional<int> codec_;
    cv::VideoWriter writer_;
    cv::Size size_;
    int64_t frames_ = 0;
};

} // namespace xmcl_command
