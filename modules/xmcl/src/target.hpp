#pragma once

#include "opencv2/core/ocl.hpp"
#include "xmclrt/device.hpp"

namespace cv::xmcl {

/// Where work goes.
struct Target
{
    std::shared_ptr<xmclrt::Context> context;
    cl_command_queue queue = nullptr;
};

/// The calling thread's OpenCV context and queue, or xmcl's own where OpenCV has none.
Target currentTarget();

/// Makes `device` the calling thread's target, and OpenCV's too if it can use OpenCL.
void bindTarget(const xmclrt::Device& device);

/// The runtime's side of one device in an OpenCV context. It lives at least as long as that context.
std::shared_ptr<xmclrt::Context> runtimeContext(ocl::Context context, const ocl::Device& device);

/// An object that belongs to one context, and is made again when its user moves to another.
template <typename Object>
class PerContext
{
public:
    /// `make` takes nothing and returns the object, which need not be movable.
    template <typename Factory>
    Object& get(const Target& target, Factory&& make)
    {
        if (!object_ || context_ != target.context)
        {
            object_.reset();
            context_ = target.context;
            object_.reset(new Object(make()));
        }
        return *object_;
    }

private:
    std::shared_ptr<xmclrt::Context> context_;
    std::unique_ptr<Object> object_;
};

} // namespace cv::xmcl
