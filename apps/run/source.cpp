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

Source::Source(const std::string& name)
{
    std::string reason;
    try
    {
        open(name);
        if (!firstFrame_.empty())
            return;
        reason = whyUnreadable(name);
    }
    catch (const std::filesystem::filesystem_error& error)
    {
        reason = error.code().message();
    }
    catch (const cv::Exception& error)
    {
        reason = error.err;
    }
    throw UnreadableSource(fmt::format("cannot read the source '{}': {}", name, reason));
}

void Source::open(const std::string& name)
{
    if (isImage(name))
    {
        firstFrame_ = cv::imread(name);
        declaredFrames_ = 1;
    }
    else if (openCapture(capture_, name))
    {
        capture_.read(firstFrame_);
        framesPerSecond_ = std::max(0.0, capture_.get(cv::CAP_PROP_FPS));
        declaredFrames_ = static_cast<int>(std::clamp<double>(capture_.get(cv::CAP_PROP_FRAME_COUNT), 0, INT_MAX));
    }
}

bool Source::isFile(const std::string& name)
{
    std::error_code reportedWhenOpened;
    return std::filesystem::is_regular_file(name, reportedWhenOpened);
}

bool Source::isImage(const std::string& name)
{
    return isFile(name) && cv::haveImageReader(name);
}

bool Source::read(cv::Mat& frame)
{
    if (firstFrame_.empty())
        return capture_.read(frame);
    frame = std::move(firstFrame_);
    return true;
}

} // namespace xmcl_command
