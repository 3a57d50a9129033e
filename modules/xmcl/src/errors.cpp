#include "precomp.hpp"

#include "errors.hpp"

namespace cv::xmcl {
namespace {

ErrorCode toOpenCV(xmclrt::ErrorCode code)
{
    switch (code)
    {
    case xmclrt::ErrorCode::InvalidArgument: return ERROR_INVALID_ARGUMENT;
    case xmclrt::ErrorCode::InvalidOperation: return ERROR_INVALID_OPERATION;
    case xmclrt::ErrorCode::OutOfMemory: return ERROR_OUT_OF_MEMORY;
    case xmclrt::ErrorCode::Unsupported: return ERROR_UNSUPPORTED;
    case xmclrt::ErrorCode::Uninitialised: return ERROR_UNINITIALISED;
    case xmclrt::ErrorCode::DeviceLost: return ERROR_DEVICE_LOST;
    case xmclrt::ErrorCode::BadModel: return ERROR_BAD_MODEL;
    case xmclrt::ErrorCode::NoDevice: return ERROR_NO_DEVICE;
    case xmclrt::ErrorCode::BuildFailed: return ERROR_BUILD_FAILED;
    case xmclrt::ErrorCode::DeviceFailure: break;
    }
    return ERROR_DEVICE_FAILURE;
}

} // namespace

void raise(const xmclrt::Error& failure, const char* function, const char* file, int line)
{
    xmclrt::reportError(failure);
    error(toOpenCV(failure.code()), failure.what(), function, file, line);
}

void setErrorCallback(const std::function<void(ErrorCode, const String&)>& callback)
{
    const auto forward = [callback](const xmclrt::Error& failure) {
        callback(toOpenCV(failure.code()), failure.what());
    };
    xmclrt::setErrorCallback(callback ? forward : std::function<void(const xmclrt::Error&)>());
}

} // namespace cv::xmcl
