#pragma once

#include "xmclrt/device.hpp"
#include "xmclrt/svm.hpp"

#include <memory>
#include <string>

namespace xmclrt {

struct Svm
{
    SvmCapabilities capabilities;
    std::unique_ptr<const SvmFunctions> functions;
};

/// Loads the SVM calls, and keeps those of the driver's claims that a trial confirms. `context` must outlive the
/// result.
Svm probeSvm(Context& context, cl_platform_id platform, const std::string& deviceExtensions);

} // namespace xmclrt
