#ifndef OPENCV_XMCL_SCHEDULER_HPP
#define OPENCV_XMCL_SCHEDULER_HPP

#include "opencv2/xmcl/classifier.hpp"
#include "opencv2/xmcl/detector.hpp"
#include "opencv2/xmcl/graph.hpp"
#include "opencv2/xmcl/segmenter.hpp"

namespace cv {
namespace xmcl {

//! @addtogroup xmcl
//! @{

/** @brief A frame that a Scheduler has been given. It is ready only after its stream's earlier frames.

Future::get gives a Graph's outputs or a Segmenter's mask. The device time is that of the frame's whole batch, and
Future::precede makes the caller wait. Asking a dropped frame for results is an error.
*/
class CV_EXPORTS FrameFuture : public Future
{
public:
    //! Returns the stream that it was submitted to.
    virtual int64 getStream() const = 0;
    //! Returns the tag that it was submitted with.
    virtual int64 getTag() const = 0;

    //! Waits, and tells whether it made room for a newer frame: see SchedulerParams::dropOldest.
    virtual bool wasDropped() const = 0;
    //! Waits, and returns what a Detector found.
    virtual std::vector<Detection> getDetections() const = 0;
    //! Waits, and returns a Classifier's best classes.
    virtual std::vector<Classification> getClasses() const = 0;
};

//! The settings of a Scheduler.
struct CV_EXPORTS SchedulerParams
{
    //! Runs in the calling thread's context, and never drops a frame.
    SchedulerParams() : maxBatch(0), maxDelay(2), capacity(0), dropOldest(false) {}

    //! The most frames in a batch. Zero means 32 on a GPU and 1 on a CPU, which gains nothing from a batch.
    int maxBatch;
    //! How many milliseconds a frame may wait for others to join its batch.
    double maxDelay;
    //! How many frames may wait for one task. Zero means two batches for each device, and at least 16.
    int capacity;
    //! When that many wait, a new frame takes the place of the oldest. Otherwise submit() waits for room.
    bool dropOldest;
    //! The devices to spread the frames over. A UMat can go only to those of its own OpenCL context.
    std::vector<ocl::OpenCLExecutionContext> contexts;
};

/** @brief Runs graphs and tasks on the frames of many streams, in batches. Any thread may call it.

@code
Ptr<xmcl::Scheduler> scheduler = xmcl::Scheduler::create();
const int people = scheduler->add(detector);
// In each camera's thread:
while (capture.read(frame))
    use(scheduler->submit(people, camera, frame, timestamp)->getDetections());
@endcode
*/
class CV_EXPORTS Scheduler
{
public:
    //! Finishes all that was submitted.
    virtual ~Scheduler();

    /** @brief Creates a scheduler, with two threads for each device.
    @param params The settings.
    */
    static Ptr<Scheduler> create(const SchedulerParams& params = SchedulerParams());

    /** @brief Takes the model and the settings of a graph, and returns a number for submit().
    @param graph It has one input, which takes a frame. Each output of a frame has a first axis of 1.
    @param priority Its frames wait while any of a higher priority do.
    */
    virtual int add(const Ptr<Graph>& graph, int priority = 0) = 0;
    //! @overload
    virtual int add(const Ptr<Detector>& detector, int priority = 0) = 0;
    //! @overload
    virtual int add(const Ptr<Classifier>& classifier, int priority = 0) = 0;
    //! @overload
    virtual int add(const Ptr<Segmenter>& segmenter, int priority = 0) = 0;

    /** @brief Queues a frame. The calling thread may overwrite it as soon as this returns.

    It waits until the frame has been read, and so for a UMat also for the work in the calling thread's queue.
    @param task What add() returned.
    @param stream Any number. The futures of one stream and task become ready in order.
    @param frame Of any size and format.
    @param tag Any number, such as a timestamp.
    */
    virtual Ptr<FrameFuture> submit(int task, int64 stream, const Frame& frame, int64 tag = 0) = 0;

    //! @overload
    Ptr<FrameFuture> submit(int task, int64 stream, InputArray frame, int64 tag = 0)
    {
        return submit(task, stream, Frame(frame), tag);
    }
};

//! @}

} // namespace xmcl
} // namespace cv

#endif
