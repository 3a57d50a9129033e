#pragma once

#include "opencv2/xmcl/context.hpp"
#include "xmclrt/workspace.hpp"

namespace cv::xmcl {

/// Null for an empty one.
std::shared_ptr<xmclrt::Workspace> runtimeWorkspace(const Ptr<Workspace>& workspace);

/// Binds a context, unless it is empty, to the calling thread. Unlike OpenCV's own scope, it also leaves a thread that
/// had none without one. Where two queues share UMats, the scope's work comes between the thread's earlier and later
/// work.
class ContextScope
{
public:
    explicit ContextScope(const ocl::OpenCLExecutionContext& context);
    ContextScope(const ContextScope&) = delete;
    ContextScope& operator=(const ContextScope&) = delete;
    ~ContextScope();

private:
    bool isBound_;
    bool usedOpenCL_ = false;
    ocl::OpenCLExecutionContext former_;
};

} // namespace cv::xmcl
