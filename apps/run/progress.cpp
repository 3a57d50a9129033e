#include "progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <utility>

namespace xmcl_command {

using namespace std::chrono_literals;
using Seconds = std::chrono::duration<double>;

Progress::~Progress()
{
    clearLine();
}

void Progress::beginSource()
{
    if (!std::exchange(hasBegun_, true))
        notice_.emplace();
}

void Progress::countFrame(OfSource& source, Clock::duration inModel)
{
    endOfLatestFrame_ = Clock::now();
    ++source.frames;
    if (++frames_ == 1)
    {
        notice_.reset();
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
    fmt::print(stderr, "{}: frame {}{}, {:.1f} fps{}", source.name, source.frames,
               source.expectedFrames > 0 ? fmt::format(" of {}", source.expectedFrames) : "",
               framesPerSecond(endOfLatestFrame_ - endOfFirstFrame_), onTerminal ? "" : "\n");
    lineIsOpen_ = onTerminal;
}

void Progress::noteEndOfSource(const OfSource& source)
{
    if (source.frames < source.expectedFrames)
        warn(fmt::format("'{}' ended after {} of {} frames. It may be cut short.", source.name, source.frames,
                         source.expectedFrames));
}

void Progress::warn(const std::string& message)
{
    clearLine();
    fmt::print(stderr, "Warning: {}\n", message);
}

void Progress::summarise(bool sourcesTookTurns)
{
    notice_.reset();
    clearLine();
    if (frames_ > 1)
        fmt::print(stderr, "{} frames at {:.1f} frames per second{}.\n", frames_,
                   framesPerSecond(endOfLatestFrame_ - endOfFirstFrame_),
                   sourcesTookTurns
                       ? fmt::format(" ({:.1f} fps without reading and writing)", framesPerSecond(inModel_))
                       : "");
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
