#ifndef OPENCV_XMCL_DEVICE_HPP
#define OPENCV_XMCL_DEVICE_HPP

#include "opencv2/core.hpp"

namespace cv {
namespace xmcl {

//! @addtogroup xmcl
//! @{

//! The kind of a Device.
enum DeviceType
{
    DEVICE_CPU = 0,        //!< The host's processor.
    DEVICE_GPU = 1,        //!< A graphics processor, integrated or not.
    DEVICE_ACCELERATOR = 2 //!< Any other device.
};

//! An OpenCL device.
struct CV_EXPORTS_W_SIMPLE Device
{
    //! Stands for no device.
    CV_WRAP Device() : type(DEVICE_CPU), computeUnits(0), memoryBytes(0), sharesHostMemory(false), handle(nullptr) {}

    //! The name that the driver gives it.
    CV_PROP String name;
    //! Its maker.
    CV_PROP String vendor;
    //! Its kind.
    CV_PROP DeviceType type;
    //! The OpenCL implementation that drives it.
    CV_PROP String platformName;
    //! The version of that driver.
    CV_PROP String driverVersion;
    //! The number of its cores or multiprocessors.
    CV_PROP int computeUnits;
    //! The size of its global memory.
    CV_PROP size_t memoryBytes;
    //! Whether it reads a Mat in place.
    CV_PROP bool sharesHostMemory;
    //! Its `cl_device_id`.
    void* handle;
};

//! Returns every usable OpenCL device, or none on a machine without one.
CV_EXPORTS_W std::vector<Device> getDevices();

//! Returns the device that the calling thread's work goes to, and opens it if it is not open yet.
CV_EXPORTS_W Device getCurrentDevice();

/** @brief Binds both OpenCV and xmcl to a device, for the calling thread.

UMats made afterwards live on that device, and `cv::` functions run there, even if it is a CPU. A thread that is on
the device already keeps its context. Otherwise its earlier UMats belong to another context, and xmcl refuses them.
@param device One of getDevices().
*/
CV_EXPORTS_W void useDevice(const Device& device);

/** @overload
@param choice An index into getDevices(), `"cpu"`, `"gpu"` or part of a name. Empty picks the best device.
*/
CV_EXPORTS_W void useDevice(const String& choice = String());

//! @}

} // namespace xmcl
} // namespace cv

#endif
