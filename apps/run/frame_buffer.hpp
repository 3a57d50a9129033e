#pragma once

#include "source.hpp"

namespace xmcl_command {

/// Holds the latest frame where the device gets it soonest.
class FrameBuffer
{
public:
    /// A separate device reads shared memory faster than an upload.
    explicit FrameBuffer(bool staysOnHost);

    /// Returns false at the end.
    bool read(Source& source);

    cv::_InputArray forDevice() const { return isShared_ ? cv::_InputArray(shared_) : cv::_InputArray(onHost_); }
    /// Only if it stays there.
    cv::Mat& onHost() { return onHost_; }

private:
    bool isShared_;
    cv::Mat onHost_;
    cv::UMat shared_;
};

} // namespace xmcl_command
