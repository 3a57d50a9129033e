#ifndef OPENCV_XMCL_MEMORY_HPP
#define OPENCV_XMCL_MEMORY_HPP

#include "opencv2/core.hpp"

namespace cv {
namespace xmcl {

//! @addtogroup xmcl
//! @{

/** @brief Tells whether a UMat that is asked for with these flags lies in SVM, in the calling thread's context.

That takes cv::USAGE_ALLOCATE_SHARED_MEMORY and a device with SVM. createSharedUMat() allocates in that way with any
OpenCV; UMat's own constructor does so only in one that is built with SVM.
@param usageFlags As for a UMat.
*/
CV_EXPORTS_W bool useSVM(UMatUsageFlags usageFlags);

/** @brief Creates a UMat that the host reaches through a HostView with no copy.

It lies in the best kind of SVM that the calling thread's context has, or else in pinned memory. Where OpenCV has no
device, it is an ordinary UMat on the host. Like any UMat, it is replaced if a function gives it another size or type.
@param size Its width and height.
@param type Such as CV_8UC3.
*/
CV_EXPORTS UMat createSharedUMat(Size size, int type);

/** @overload
@param sizes Its size along each axis.
@param type Such as CV_32F.
*/
CV_EXPORTS UMat createSharedUMat(const std::vector<int>& sizes, int type);

/** @brief Lets the host touch a UMat for as long as this object lives. Meanwhile the UMat itself must not be used.

@code
UMat frame = xmcl::createSharedUMat(size, CV_8UC3);
while (capture.grab() && capture.retrieve(xmcl::HostView(frame, ACCESS_WRITE).mat()))
    detector->detect(frame, found);
@endcode
*/
class CV_EXPORTS HostView
{
public:
    /** @brief Waits for the calling thread's queue.
    @param umat Any UMat or region.
    @param access With cv::ACCESS_WRITE alone the former contents are lost, which spares a separate device a transfer.
    */
    HostView(const UMat& umat, AccessFlag access);
    //! Gives the memory back to the device, without waiting.
    ~HostView();
    HostView(const HostView&) = delete;
    HostView& operator=(const HostView&) = delete;

    //! Returns the elements. A function that would give them another size or type fails.
    const Mat& mat() const { return mat_; }

private:
    std::shared_ptr<void> mapping_;
    Mat mat_;
};

/** @brief Sees part of a foreign OpenCL buffer as a UMat, which retains it.
@param buffer A `cl_mem` of the calling thread's context.
@param size The width and height.
@param type Such as CV_8UC3.
@param offset Where the first element lies, in bytes.
@param step The distance between rows, in bytes. Zero means no padding.
*/
CV_EXPORTS UMat wrapBuffer(void* buffer, Size size, int type, size_t offset = 0, size_t step = 0);

/** @brief The same for foreign SVM. The block must outlive the UMat and the work that uses it.
@param block The start of an SVM allocation in the calling thread's context.
@param size The width and height.
@param type Such as CV_8UC3.
@param offset Where the first element lies, in bytes.
@param step The distance between rows, in bytes. Zero means no padding.
*/
CV_EXPORTS UMat wrapSVM(void* block, Size size, int type, size_t offset = 0, size_t step = 0);

/** @brief Copies to, from or within the device. Unlike `copyTo`, it never replaces the destination.
@param src A Mat or UMat, or a region of one, with any number of axes.
@param dst One of the same shape and type. Any other is an error.
*/
CV_EXPORTS void copyArray(InputArray src, InputOutputArray dst);

/** @brief Memory that the host and the device take turns with, in the calling thread's context.

The host has the first turn. A view is for one thread at a time.
*/
class CV_EXPORTS MemoryView
{
public:
    virtual ~MemoryView();

    /** @brief Creates device memory that is tied to a host array. Each turn is a copy.
    @param host A continuous Mat, which the view keeps.
    */
    static Ptr<MemoryView> tie(const Mat& host);

    /** @brief Creates shared memory, as createSharedUMat() does.
    @param sizes Its size along each axis.
    @param type Such as CV_32F.
    */
    static Ptr<MemoryView> createShared(const std::vector<int>& sizes, int type);

    //! Gives the device its turn, and waits until it has the elements.
    virtual void toDevice() = 0;
    //! Waits for the calling thread's queue, and gives the host its turn.
    virtual void toHost() = 0;

    //! Returns the size in bytes.
    virtual size_t getSize() const = 0;
    //! Returns the host's side. For shared memory it lasts for the host's turn, and is empty during the device's.
    virtual Mat getMat() const = 0;
    //! Returns the device's side, whose `handle()` is the `cl_mem`.
    virtual UMat getUMat() const = 0;
    //! Returns the one address that both sides use, or null if the memory is not SVM.
    virtual void* getSharedPointer() const = 0;
};

//! @}

} // namespace xmcl
} // namespace cv

#endif
