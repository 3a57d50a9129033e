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
    DEVICE_CPU = 0,         //!< The host's processor.
    DEVICE_GPU = 1,         //!< A graphics processor, integrated or not.
    DEVICE_ACCELERATOR = 2, //!< Any other device.
    DEVICE_ALL = 3,         //!< For getDevices(): every device.
    DEVICE_AUTO = 4         //!< For getDevices(): the one that xmcl would choose.
};

//! An OpenCL device.
struct CV_EXPORTS_W_SIMPLE Device
{
    //! Stands for no device.
    CV_WRAP Device()
        : id(-1), vendorId(0), type(DEVICE_CPU), computeUnits(0), maxWorkGroupSize(0), memoryBytes(0),
          maxAllocationBytes(0), localMemoryBytes(0), sharesHostMemory(false), hasFP64(false), handle(nullptr),
          platformHandle(nullptr)
    {
    }

    //! Its position in the list of all devices.
    CV_PROP int id;
    //! Its maker's PCI or Khronos id.
    CV_PROP int vendorId;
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
    //! The most work-items in a work-group.
    CV_PROP size_t maxWorkGroupSize;
    //! The size of its global memory.
    CV_PROP size_t memoryBytes;
    //! The size of its largest buffer.
    CV_PROP size_t maxAllocationBytes;
    //! The size of a work-group's local memory.
    CV_PROP size_t localMemoryBytes;
    //! Whether it reads a Mat in place.
    CV_PROP bool sharesHostMemory;
    //! Whether it computes in double precision.
    CV_PROP bool hasFP64;
    //! Its OpenCL extensions, separated by spaces.
    CV_PROP String extensions;
    //! Its `cl_device_id`.
    void* handle;
    //! Its `cl_platform_id`.
    void* platformHandle;
};

/** @brief Returns the usable OpenCL devices, or none on a machine without one.
@param type Which of them.
*/
CV_EXPORTS_W std::vector<Device> getDevices(DeviceType type = DEVICE_ALL);

//! Returns the device that the calling thread's work goes to, and opens it if it is not open yet.
CV_EXPORTS_W Device getCurrentDevice();

/** @brief Binds both OpenCV and xmcl to a device, for the calling thread.

UMats made afterwards live on that device, and `cv::` functions run there, even if it is a CPU. A thread that is on
the device already keeps its context. Otherwise its earlier UMats belong to another context, and xmcl refuses them.
@param device One of getDevices().
*/
CV_EXPORTS_W void useDevice(const Device& device);

/** @overload
@param choice A Device::id, `"cpu"`, `"gpu"` or part of a name. Empty picks the best device.
*/
CV_EXPORTS_W void useDevice(const String& choice = String());

//! @}

} // namespace xmcl
} // namespace cv

#endif
