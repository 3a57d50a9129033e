#ifndef OPENCV_XMCL_FUTURE_HPP
#define OPENCV_XMCL_FUTURE_HPP

#include "opencv2/core/ocl.hpp"

#include <functional>

namespace cv {
namespace xmcl {

//! @addtogroup xmcl
//! @{

/** @brief Work that has been submitted to a device.

Its inputs are kept alive until it ends, even if the future is released. Any thread may use it. If the work fails,
every call that waits throws that failure.
*/
class CV_EXPORTS_W Future
{
public:
    virtual ~Future();

    //! Tells whether the work has ended, well or badly.
    CV_WRAP virtual bool isReady() const = 0;

    //! Waits for the work.
    CV_WRAP virtual void wait() const = 0;

    /** @brief Waits for the work, and returns false if it has not ended in time.
    @param milliseconds The time-out.
    */
    CV_WRAP virtual bool waitFor(double milliseconds) const = 0;

    /** @brief Waits for a graph's run, and copies its outputs. It may be called again, and later runs change nothing.
    @param outputs As for Graph::run.
    */
    CV_WRAP virtual void get(OutputArrayOfArrays outputs) const = 0;

    //! Waits, and returns the nanoseconds from the start of the work's first kernel to the end of its last.
    CV_WRAP virtual int64 getDeviceTime() const = 0;

    /** @brief Calls back once the work has ended, well or badly.
    @param callback Runs on a thread that all futures share, so it should be brief.
    */
    virtual void onCompletion(const std::function<void(const Ptr<Future>&)>& callback) const = 0;

    /** @brief Makes all that a queue is given from now on wait for the work. The caller does not wait.
    @param queue An empty one stands for the calling thread's.
    */
    virtual void precede(const ocl::Queue& queue = ocl::Queue()) const = 0;

    //! Returns the `cl_event` of the work's last command.
    virtual void* ptr() const = 0;
};

//! @}

} // namespace xmcl
} // namespace cv

#endif
