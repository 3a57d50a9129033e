#include "run.hpp"

#include "frame_buffer.hpp"
#include "json_lines.hpp"
#include "output_paths.hpp"
#include "progress.hpp"
#include "source.hpp"
#include "task.hpp"
#include "video_file.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <opencv2/core/utils/logger.hpp>
#include <opencv2/xmcl.hpp>

#include <atomic>
#include <csignal>

namespace xmcl_command {
namespace {

std::atomic<bool> interrupted = false;

void onInterrupt(int signal)
{
    // SA_RESETHAND alone would not let SIGTERM kill after a SIGINT.
    if (interrupted.exchange(true))
        std::raise(signal);
}

/// A signal must leave time to finish the outputs. A second one kills, since a stalled source may never return.
void protectOutputsFromSignals()
{
    struct sigaction action = {};
    action.sa_handler = onInterrupt;
    action.sa_flags = SA_RESETHAND;
    sigemptyset(&action.sa_mask);
    for (const int signal : {SIGINT, SIGTERM})
        sigaction(signal, &action, nullptr);
    // A closed pipe is then a failed write like any other.
    std::signal(SIGPIPE, SIG_IGN);
}

void checkOutputPaths(const RunOptions& options)
{
    constexpr std::string_view fileScheme = "file://";
    std::vector<std::string> inputs{options.model, options.labels};
    for (const std::string& source : options.sources)
        inputs.push_back(source.rfind(fileScheme, 0) == 0 ? source.substr(fileScheme.size()) : source);
    checkOutputFiles({options.json == JsonLines::standardOutput ? "" : options.json, options.video}, inputs);
}

class Pipeline
{
public:
    /// Opens every input, and changes no file.
    explicit Pipeline(const RunOptions& options) : frameLimit_(options.frames), task_(Task::create(options))
    {
        checkOutputPaths(options);
        if (!options.json.empty())
            json_.emplace(options.json);
        if (!options.video.empty())
            video_.emplace(options.video);
        for (const std::string& name : options.sources)
            sources_.emplace_back(name);

        const bool oneFrame = sources_.size() == 1 && (sources_[0].isImage() || frameLimit_ == 1);
        if (video_ && video_->isImage() && !oneFrame)
            throw std::runtime_error(
                fmt::format("'{}' is an image and holds one frame; name a video, or give one source and --frames 1",
                            options.video));
    }

    void run()
    {
        for (size_t index = 0; index < sources_.size() && !interrupted; ++index)
            runSource(index);
        if (video_)
            video_->close();
        progress_.summarise();
    }

private:
    void runSource(size_t index)
    {
        Source& source = sources_[index];
        const int declared = source.declaredFrames();
        progress_.beginSource(source.name(), frameLimit_ > 0 ? std::min(frameLimit_, declared) : declared);
        FrameBuffer frame(video_.has_value());
        for (int64_t number = 0; !interrupted && (frameLimit_ == 0 || number < frameLimit_); ++number)
        {
            if (!frame.read(source))
            {
                progress_.noteEndOfSource();
                break;
            }
            const auto start = Progress::Clock::now();
            task_->process(frame.forDevice());
            const auto inModel = Progress::Clock::now() - start;
            // Until now Ctrl-C may end a long compilation at once, because no output exists.
            if (index == 0 && number == 0)
                protectOutputsFromSignals();
            write(index, number, frame.onHost());
            progress_.countFrame(inModel);
        }
        source.close();
    }

    void write(size_t sourceIndex, int64_t frameNumber, cv::Mat& frame)
    {
        if (video_)
        {
            task_->draw(frame);
            video_->write(frame, sources_[sourceIndex].framesPerSecond());
        }
        if (json_)
        {
            nlohmann::ordered_json record = {{"source", sourceIndex}, {"frame", frameNumber}};
            task_->describe(record);
            json_->write(record);
        }
    }

    int frameLimit_;
    std::unique_ptr<Task> task_;
    std::vector<Source> sources_;
    std::optional<JsonLines> json_;
    std::optional<VideoFile> video_;
    Progress progress_;
};

} // namespace

void runCommand(const RunOptions& options)
{
    // Each video back end logs its own failure to open a source, which would bury the one message that matters.
    cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
    try
    {
        Pipeline pipeline(options);
        cv::xmcl::useDevice(options.device);
        fmt::print(stderr, "Device: {}\n", cv::xmcl::getCurrentDevice().name);
        pipeline.run();
        if (interrupted)
            fmt::print(stderr, "Interrupted. The outputs hold every frame up to here.\n");
    }
    catch (const cv::Exception& error)
    {
        // Without OpenCV's prefix of version, file and line.
        throw std::runtime_error(error.err);
    }
}

} // namespace xmcl_command
