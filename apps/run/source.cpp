#include "source.hpp"

#include "ffmpeg_path.hpp"

#include <fmt/core.h>
#include <opencv2/imgcodecs.hpp>

#include <algorithm>
#include <charconv>
#include <climits>
#include <filesystem>
#include <optional>
#include <regex>
#include <stdexcept>

namespace xmcl_command {
namespace {

std::optional<int> cameraIndex(const std::string& name)
{
    int index = 0;
    const char* end = name.data() + name.size();
    const auto [stop, error] = std::from_chars(name.data(), end, index);
    if (error != std::errc() || stop != end || std::filesystem::exists(name))
        return std::nullopt;
    return index;
}

bool isUrl(const std::string& name)
{
    return name.find("://") != std::string::npos;
}

bool isSequencePattern(const std::string& name)
{
    return std::regex_search(name, std::regex("%[0-9]*d"));
}

bool openCapture(cv::VideoCapture& capture, const std::string& name)
{
    if (std::filesystem::exists(name))
        return capture.open(pathForFFmpeg(name));
    if (const auto camera = cameraIndex(name))
        return capture.open(*camera);
    // Given a missing img000.png, OpenCV would read img001.png and those after it.
    return (isUrl(name) || isSequencePattern(name)) && capture.open(name);
}

const char* whyUnreadable(const std::string& name)
{
    if (cameraIndex(name))
        return "no camera with that number gives frames";
    if (isUrl(name))
        return "the stream cannot be opened, or gives no frames";
    if (!std::filesystem::exists(name))
        return isSequencePattern(name) ? "no readable image matches the pattern" : "there is no such file";
    if (std::filesystem::is_directory(name))
        return "it is a folder; name the files in it";
    return "it is unreadable, damaged, or not a video or image that OpenCV can decode";
}

} // namespace

Source::Source(std::string name) : name_(std::move(name))
{
    const bool isFile = std::filesystem::is_regular_file(name_);
    isImage_ = isFile && cv::haveImageReader(name_);
    open();
    // A file can be opened again when its turn comes, so thousands of them need not stay open.
    if (isFile)
        close();
}

void Source::open()
{
    if (isImage_)
    {
        firstFrame_ = cv::imread(name_);
        declaredFrames_ = 1;
    }
    else if (openCapture(capture_, name_))
    {
        capture_.read(firstFrame_);
        framesPerSecond_ = std::max(0.0, capture_.get(cv::CAP_PROP_FPS));
        declaredFrames_ = static_cast<int>(std::clamp<double>(capture_.get(cv::CAP_PROP_FRAME_COUNT), 0, INT_MAX));
    }
    if (firstFrame_.empty())
        throw std::runtime_error(fmt::format("cannot read the source '{}': {}", name_, whyUnreadable(name_)));
    isOpen_ = true;
}

bool Source::read(cv::Mat& frame)
{
    if (!isOpen_)
        open();
    if (firstFrame_.empty())
        return capture_.read(frame);
    frame = std::move(firstFrame_);
    return true;
}

void Source::close()
{
    capture_.release();
    firstFrame_.release();
    isOpen_ = false;
}

} // namespace xmcl_command
