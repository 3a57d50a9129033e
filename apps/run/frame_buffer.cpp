#include "frame_buffer.hpp"

#include <opencv2/xmcl.hpp>

namespace xmcl_command {

FrameBuffer::FrameBuffer(bool staysOnHost) : isShared_(!staysOnHost && !cv::xmcl::getCurrentDevice().sharesHostMemory)
{
}

bool FrameBuffer::read(Source& source)
{
    if (!isShared_)
        return source.read(onHost_);

    const cv::xmcl::HostView view(shared_, cv::ACCESS_WRITE);
    cv::Mat decoded = view.mat();
    if (!source.read(decoded))
        return false;
    // A first frame, or one of another size, has been given memory of its own.
    if (decoded.data != view.mat().data)
    {
        shared_ = cv::xmcl::createSharedUMat(decoded.size(), decoded.type());
        decoded.copyTo(cv::xmcl::HostView(shared_, cv::ACCESS_WRITE).mat());
    }
    return true;
}

} // namespace xmcl_command
