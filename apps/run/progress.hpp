#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace xmcl_command {

/// Tells on standard error how far a run is, and how fast.
class Progress
{
public:
    using Clock = std::chrono::steady_clock;

    /// Leaves the terminal's line empty for an error message.
    ~Progress();

    /// `expectedFrames` is zero if unknown.
    void beginSource(const std::string& name, int64_t expectedFrames);
    void countFrame(Clock::duration inModel);
    /// Warns if the source gave fewer frames than expected.
    void noteEndOfSource();
    void summarise();

private:
    double framesPerSecond(Clock::duration time) const;
    void clearLine();

    std::string source_;
    int64_t expectedFrames_ = 0;
    int64_t sourceFrames_ = 0;
    int64_t frames_ = 0;
    bool lineIsOpen_ = false;
    /// The first frame compiles the kernels, so rates count from its end.
    Clock::time_point endOfFirstFrame_;
    Clock::time_point endOfLatestFrame_;
    Clock::time_point lastReport_;
    Clock::duration inModel_{};
};

} // namespace xmcl_command
