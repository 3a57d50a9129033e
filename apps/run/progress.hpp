#pragma once

#include "../preparation_notice.hpp"

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace xmcl_command {

/// Tells on standard error how far a run is, and how fast.
class Progress
{
public:
    using Clock = std::chrono::steady_clock;

    struct OfSource
    {
        std::string name;
        /// Zero if unknown.
        int64_t expectedFrames = 0;
        int64_t frames = 0;
    };

    /// Leaves the terminal's line empty for an error message.
    ~Progress();

    void beginSource();
    void countFrame(OfSource& source, Clock::duration inModel);
    /// Warns if the source gave fewer frames than expected.
    void noteEndOfSource(const OfSource& source);
    void warn(const std::string& message);
    /// The time in the model says nothing where sources overlapped.
    void summarise(bool sourcesTookTurns);

private:
    double framesPerSecond(Clock::duration time) const;
    void clearLine();

    std::optional<PreparationNotice> notice_;
    bool hasBegun_ = false;
    int64_t frames_ = 0;
    bool lineIsOpen_ = false;
    /// The first frame compiles the kernels, so rates count from its end.
    Clock::time_point endOfFirstFrame_;
    Clock::time_point endOfLatestFrame_;
    Clock::time_point lastReport_;
    Clock::duration inModel_{};
};

} // namespace xmcl_command
