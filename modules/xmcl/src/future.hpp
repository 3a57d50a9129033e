#pragma once

#include "opencv2/xmcl/future.hpp"
#include "xmclrt/buffer.hpp"
#include "xmclrt/queue.hpp"

namespace cv::xmcl {

/// An output that stays on the device until it is asked for.
struct PendingOutput
{
    xmclrt::TensorType type;
    xmclrt::Buffer buffer;
};

Ptr<Future> makeFuture(const xmclrt::Future& work, const std::shared_ptr<xmclrt::Context>& context,
                       const std::vector<PendingOutput>& outputs = {});

} // namespace cv::xmcl
