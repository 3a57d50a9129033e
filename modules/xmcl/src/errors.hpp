#pragma once

#include "opencv2/core.hpp"
#include "xmclrt/error.hpp"

namespace cv::xmcl {

/// Tells the error callback, and throws a cv::Exception.
[[noreturn]] void raise(const xmclrt::Error& failure, const char* function, const char* file, int line);

/// These take a message as printf does.
#define XMCL_ERROR(code, ...)                                                                                          \
    ::cv::xmcl::raise({xmclrt::ErrorCode::code, ::cv::format(__VA_ARGS__)}, CV_Func, __FILE__, __LINE__)
#define XMCL_BAD_ARG(...) XMCL_ERROR(InvalidArgument, __VA_ARGS__)

/// Calls into the runtime, and turns its errors into cv::Exception.
template <typename Function>
decltype(auto) translateErrors(const char* publicName, Function&& function)
{
    try
    {
        return function();
    }
    catch (const xmclrt::Error& failure)
    {
        raise(failure, publicName, __FILE__, __LINE__);
    }
}

/// The implementation behind one of the module's objects.
template <typename Implementation, typename Interface>
const Implementation& implementationOf(const Ptr<Interface>& object, const char* name, const char* factory)
{
    const auto* implementation = dynamic_cast<const Implementation*>(object.get());
    if (!implementation)
        XMCL_ERROR(Uninitialised, "The %s is empty. Get one from %s().", name, factory);
    return *implementation;
}

} // namespace cv::xmcl
