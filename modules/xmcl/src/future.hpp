#pragma once

#include "opencv2/xmcl/future.hpp"
#include "outputs.hpp"

namespace cv::xmcl {

/// An output that stays on the device until it is asked for.
struct PendingOutput
{
    OutputType seen;
    xmclrt::Buffer buffer;
    size_t offset = 0;
};

/// Copies finished outputs to the caller's arrays.
void copyOutputs(const std::shared_ptr<xmclrt::Context>& context, const std::vector<PendingOutput>& outputs,
                 OutputArrayOfArrays arrays);

/// Throws if it is negative.
std::chrono::nanoseconds durationOf(double milliseconds, const char* name);

Ptr<Future> makeFuture(const xmclrt::Future& work, const std::shared_ptr<xmclrt::Context>& context,
                       const std::vector<PendingOutput>& outputs = {});

} // namespace cv::xmcl
