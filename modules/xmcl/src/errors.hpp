#pragma once

#include "opencv2/core.hpp"
#include "xmclrt/error.hpp"

#include <CL/cl.h>

namespace cv::xmcl {

Error::Code toOpenCV(xmclrt::ErrorCode code);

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
        error(toOpenCV(failure.code()), failure.what(), publicName, __FILE__, __LINE__);
    }
}

void checkOpenCL(cl_int status, const char* call);

} // namespace cv::xmcl
