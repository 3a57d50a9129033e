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

#include <algorithm>
#include <atomic>
#include <csignal>
#include <future>
#include <mutex>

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
    std::vector<std::string> inputs{options.model, options.labels, options.preset};
    for (const std::string& source : options.sources)
        inputs.push_back(source.rfind(fileScheme, 0) == 0 ? source.substr(fileScheme.size()) : source);
    checkOutputFiles({options.json == JsonLines::standardOutput ? "" : options.json, options.video}, inputs);
}

/// A camera or a stream may never end, so each needs a thread. Files share some.
size_t threadsFor(const std::vector<std::string>& sources)
{
    constexpr size_t mostOpenFiles = 32;
    const size_t files = std::count_if(sources.begin(), sources.end(), Source::isFile);
    return sources.size() - files + std::min(files, mostOpenFiles);
}

class Pipeline
{
public:
    /// Changes no file.
    explicit Pipeline(const RunOptions& options)
        : sources_(options.sources), frameLimit_(options.frames), task_(Task::create(options))
    {
        checkOutputPaths(options);
        if (!options.json.empty())
            json_.emplace(options.json);
        if (!options.video.empty())
            video_.emplace(options.video);

        const bool oneFrame = sources_.size() == 1 && (Source::isImage(sources_[0]) || frameLimit_ == 1);
        if (video_ && video_->isImage() && !oneFrame)
            throw std::runtime_error(
                fmt::format("'{}' is an image and holds one frame; name a video, or give one source and --frames 1",
                            options.video));
    }

    void run()
    {
        // One video cannot take the frames of several sources at once.
        if (sources_.size() == 1 || video_)
            runSources();
        else
            runSourcesAtOnce();
        if (video_)
            video_->close();
        progress_.summarise(!scheduler_);
        if (unreadable_ > 0)
            throw std::runtime_error(fmt::format("{} of {} sources could not be read", unreadable_, sources_.size()));
    }

private:
    bool goesOn() const { return !interrupted && !hasFailed_; }

    void runSourcesAtOnce()
    {
        scheduler_ = cv::xmcl::Scheduler::create();
        scheduledTask_ = task_->addTo(*scheduler_);
        std::vector<std::future<void>> threads(threadsFor(sources_));
        for (std::future<void>& thread : threads)
            thread = std::async(std::launch::async, [this] { runSources(); });
        for (std::future<void>& thread : threads)
            thread.get();
    }

    /// Takes the sources that no other thread has taken.
    void runSources()
    {
        for (size_t index = nextSource_++; index < sources_.size() && goesOn(); index = nextSource_++)
        {
            try
            {
                runSource(index);
            }
            catch (const UnreadableSource& error)
            {
                if (sources_.size() == 1)
                    throw;
                const std::lock_guard lock(outputMutex_);
                progress_.warn(error.what());
                ++unreadable_;
            }
            catch (...)
            {
                hasFailed_ = true;
                throw;
            }
        }
    }

    void runSource(size_t index)
    {
        Source source(sources_[index]);
        const int declared = source.declaredFrames();
        Progress::OfSource count{sources_[index], frameLimit_ > 0 ? std::min(frameLimit_, declared) : declared};
        FrameBuffer frame(video_ || scheduler_);
        Answers answers;
        withOutputs([&] { progress_.beginSource(); });
        while (goesOn() && (frameLimit_ == 0 || count.frames < frameLimit_))
        {
            if (!frame.read(source))
                return withOutputs([&] { progress_.noteEndOfSource(count); });
            const auto start = Progress::Clock::now();
            process(index, frame.forDevice(), answers);
            const auto inModel = Progress::Clock::now() - start;

            // Until now Ctrl-C may end a long compilation at once, because no output exists.
            std::call_once(signalsAreCaught_, protectOutputsFromSignals);
            withOutputs([&] {
                if (video_)
                    writeVideo(answers, frame, source);
                if (json_)
                    writeJson(answers, index, count.frames);
                progress_.countFrame(count, inModel);
            });
        }
    }

    void withOutputs(const std::function<void()>& action)
    {
        const std::lock_guard lock(outputMutex_);
        action();
    }

    void writeVideo(const Answers& answers, FrameBuffer& frame, const Source& source)
    {
        task_->draw(answers, frame.onHost());
        video_->write(frame.onHost(), source.framesPerSecond());
    }

    void writeJson(const Answers& answers, size_t sourceIndex, int64_t frameNumber)
    {
        nlohmann::ordered_json record = {{"source", sourceIndex}, {"frame", frameNumber}};
        task_->describe(answers, record);
        json_->write(record);
    }

    void process(size_t sourceIndex, cv::InputArray frame, Answers& answers) const
    {
        if (scheduler_)
            task_->collect(*scheduler_->submit(scheduledTask_, static_cast<int64_t>(sourceIndex), frame), answers);
        else
            task_->process(frame, answers);
    }

    std::vector<std::string> sources_;
    int frameLimit_;
    std::unique_ptr<Task> task_;
    cv::Ptr<cv::xmcl::Scheduler> scheduler_;
    int scheduledTask_ = 0;
    std::atomic<size_t> nextSource_ = 0;
    std::atomic<bool> hasFailed_ = false;
    std::once_flag signalsAreCaught_;

    /// Guards the members below.
    std::mutex outputMutex_;
    std::optional<JsonLines> json_;
    std::optional<VideoFile> video_;
    Progress progress_;
    size_t unreadable_ = 0;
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
