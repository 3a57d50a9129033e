#ifndef OPENCV_XMCL_ERROR_HPP
#define OPENCV_XMCL_ERROR_HPP

#include "opencv2/core.hpp"

#include <functional>

namespace cv {
namespace xmcl {

//! @addtogroup xmcl
//! @{

//! The values of cv::Exception::code in the errors that xmcl throws.
enum ErrorCode
{
    ERROR_INVALID_ARGUMENT = Error::StsBadArg,       //!< An argument is wrong.
    ERROR_INVALID_OPERATION = Error::StsError,       //!< An object's state does not allow the call.
    ERROR_OUT_OF_MEMORY = Error::StsNoMem,           //!< The device's memory, or the context's budget, is used up.
    ERROR_UNSUPPORTED = Error::StsNotImplemented,    //!< The model or the call needs what xmcl or the device lacks.
    ERROR_UNINITIALISED = Error::StsNullPtr,         //!< An object is empty.
    ERROR_DEVICE_LOST = Error::GpuApiCallError,      //!< The context cannot be used any more.
    ERROR_BAD_MODEL = Error::StsParseError,          //!< The model's file is damaged, or its parts do not fit.
    ERROR_NO_DEVICE = Error::OpenCLInitError,        //!< No OpenCL device was found.
    ERROR_BUILD_FAILED = Error::StsBadFunc,          //!< A program does not compile. The message has the log.
    ERROR_DEVICE_FAILURE = Error::OpenCLApiCallError //!< Any other failure of an OpenCL call, which the message names.
};

/** @brief Installs the process's one error callback.

It hears of each error before that is thrown, and of failed work whose Future no one has waited for. It may be called
on any thread.
@param callback An empty function removes it.
*/
CV_EXPORTS void setErrorCallback(const std::function<void(ErrorCode code, const String& message)>& callback);

//! @}

} // namespace xmcl
} // namespace cv

#endif
