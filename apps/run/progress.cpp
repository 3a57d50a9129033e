#include "progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

namespace xmcl_command {

using namespace std::chrono_literals;
using Seconds = std::chrono::duration<double>;

Progress::~Progress()
{
    clearLine();
}

void Progress::beginSource(const std::string& name, int64_t expectedFrames)
{
    if (frames_ == 0)
        fmt::print(stderr, "Preparing the model. Its first run on a device compiles kernels.\n");
    source_ = name;
    expectedFrames_ = expectedFrames;
    sourceFrames_ = 0;
}

void Progress::countFrame(Clock::duration inModel)
{
    endOfLatestFrame_ = Clock::now();
    ++sourceFrames_;
    if (++frames_ == 1)
    {
        endOfFirstFrame_ = lastReport_ = endOfLatestFrame_;
        fmt::print(stderr, "The first frame took {:.2f} s.\n", Seconds(inModel).count());
        return;
    }
    inModel_ += inModel;

    static const bool onTerminal = isatty(STDERR_FILENO) != 0;
    if (endOfLatestFrame_ - lastReport_ < (onTerminal ? 200ms : 5000ms))
        return;
    lastReport_ = endOfLatestFrame_;
    clearLine();
    fmt::print(stderr, "{}: frame {}{}, {:.1f} fps{}", source_, sourceFrames_,
               expectedFrames_ > 0 ? fmt::format(" of {}", expectedFrames_) : "",
               framesPerSecond(endOfLatestFrame_ - endOfFirstFrame_), onTerminal ? "" : "\n");
    lineIsOpen_ = onTerminal;
}

void Progress::noteEndOfSource()
{
    if (sourceFrames_ >= expectedFrames_)
        return;
    clearLine();
    fmt::print(stderr, "Warning: '{}' ended after {} of {} frames. It may be cut short.\n", source_, sourceFrames_,
               expectedFrames_);
}

void Progress::summarise()
{
    clearLine();
    if (frames_ > 1)
        fmt::print(stderr, "{} frames at {:.1f} frames per second ({:.1f} fps without reading and writing).\n", frames_,
                   framesPerSecond(endOfLatestFrame_ - endOfFirstFrame_), framesPerSecond(inModel_));
}

double Progress::framesPerSecond(Clock::duration time) const
{
    return static_cast<double>(frames_ - 1) / Seconds(time).count();
}

void Progress::clearLine()
{
    if (lineIsOpen_)
        std::fputs("\r\033[K", stderr);
    lineIsOpen_ = false;
}

} // namespace xmcl_command
