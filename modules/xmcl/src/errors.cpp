#include "precomp.hpp"

#include "errors.hpp"

namespace cv::xmcl {

Error::Code toOpenCV(xmclrt::ErrorCode code)
{
    switch (code)
    {
    case xmclrt::ErrorCode::InvalidArgument: return Error::StsBadArg;
    case xmclrt::ErrorCode::BadModel: return Error::StsParseError;
    case xmclrt::ErrorCode::Unsupported: return Error::StsNotImplemented;
    case xmclrt::ErrorCode::OutOfMemory: return Error::StsNoMem;
    case xmclrt::ErrorCode::NoDevice: return Error::OpenCLInitError;
    case xmclrt::ErrorCode::DeviceFailure: return Error::OpenCLApiCallError;
    }
    return Error::StsError;
}

void checkOpenCL(cl_int status, const char* call)
{
    if (status != CL_SUCCESS)
        CV_Error_(Error::OpenCLApiCallError, ("%s failed with OpenCL error %d", call, status));
}

} // namespace cv::xmcl
