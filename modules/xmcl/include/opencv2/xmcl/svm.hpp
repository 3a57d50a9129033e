#ifndef OPENCV_XMCL_SVM_HPP
#define OPENCV_XMCL_SVM_HPP

#include "opencv2/core.hpp"
#include "opencv2/core/ocl.hpp"

namespace cv {
namespace xmcl {

//! @addtogroup xmcl
//! @{

//! The kinds of shared virtual memory (SVM) that a device has. All are false on an OpenCL 1.2 loader or driver.
struct CV_EXPORTS_W_SIMPLE SVMCapabilities
{
    //! No SVM.
    CV_WRAP SVMCapabilities() : coarseGrainBuffer(false), fineGrainBuffer(false), fineGrainSystem(false), atomics(false)
    {
    }

    //! Host and device share pointers, and the host maps a block to touch it.
    CV_PROP bool coarseGrainBuffer;
    //! The host touches a block without mapping it.
    CV_PROP bool fineGrainBuffer;
    //! Kernels can use any host pointer.
    CV_PROP bool fineGrainSystem;
    //! Atomic operations are seen by both host and device.
    CV_PROP bool atomics;
};

/** @brief The SVM calls of one context, from OpenCL 2.0 or `cl_amd_svm`. They work in an OpenCV built without SVM.

Unless isValid(), each of the others throws. Where a call takes a queue, an empty one stands for the calling thread's.
*/
class CV_EXPORTS SVMFunctions
{
public:
    //! How host and device share a block.
    enum Kind
    {
        COARSE_GRAIN,           //!< The host may touch it only between map() and unmap().
        FINE_GRAIN,             //!< Needs SVMCapabilities::fineGrainBuffer.
        FINE_GRAIN_WITH_ATOMICS //!< Needs SVMCapabilities::atomics too.
    };

    virtual ~SVMFunctions();

    //! Tells whether the loader and the driver have SVM.
    virtual bool isValid() const = 0;

    /** @brief Allocates a block. Never returns null.
    @param bytes Its size.
    @param kind How it is shared.
    @param alignment In bytes. Zero suits every OpenCL type.
    */
    virtual void* allocate(size_t bytes, Kind kind = COARSE_GRAIN, unsigned alignment = 0) const = 0;

    /** @brief Frees a block, without waiting for work that uses it.
    @param memory What allocate() returned.
    */
    virtual void free(void* memory) const = 0;

    /** @brief Passes shared memory to a kernel.
    @param kernel A kernel of this context.
    @param index The argument's position.
    @param memory The start of a block, or a place in it.
    */
    virtual void setKernelArg(const ocl::Kernel& kernel, int index, const void* memory) const = 0;

    /** @brief Copies, and waits for the copy. Either side may be ordinary host memory.
    @param dst Where to.
    @param src Where from.
    @param bytes How much.
    @param queue A queue of this context.
    */
    virtual void copy(void* dst, const void* src, size_t bytes, const ocl::Queue& queue = ocl::Queue()) const = 0;

    /** @brief Repeats a pattern, and waits for that.
    @param memory Where to.
    @param pattern What to repeat.
    @param patternBytes A power of two up to 128 that divides `bytes` and the address.
    @param bytes How much to fill.
    @param queue A queue of this context.
    */
    virtual void fill(void* memory, const void* pattern, size_t patternBytes, size_t bytes,
                      const ocl::Queue& queue = ocl::Queue()) const = 0;

    /** @brief Waits for the queue, and lets the host touch a block.
    @param memory The start of a block, or a place in it.
    @param bytes How much.
    @param access With cv::ACCESS_WRITE alone, the former contents are lost.
    @param queue A queue of this context.
    */
    virtual void map(void* memory, size_t bytes, AccessFlag access, const ocl::Queue& queue = ocl::Queue()) const = 0;

    /** @brief Gives a block back to the device, without waiting.
    @param memory What map() was given.
    @param queue A queue of this context.
    */
    virtual void unmap(void* memory, const ocl::Queue& queue = ocl::Queue()) const = 0;
};

/** @brief Returns the kinds of SVM that a context has.

The first call for a context asks the driver, and confirms the answer with a small allocation.
@param context An OpenCV context. An empty one stands for the context that xmcl uses in the calling thread.
*/
CV_EXPORTS SVMCapabilities getSVMCapabilities(const ocl::Context& context);

/** @overload
For the context that xmcl uses in the calling thread.
*/
CV_EXPORTS_W SVMCapabilities getSVMCapabilities();

/** @brief Returns the SVM calls of a context. They are loaded once, and the result keeps the context alive.
@param context An OpenCV context. An empty one stands for the context that xmcl uses in the calling thread.
*/
CV_EXPORTS Ptr<SVMFunctions> getSVMFunctions(const ocl::Context& context = ocl::Context());

//! @}

} // namespace xmcl
} // namespace cv

#endif
