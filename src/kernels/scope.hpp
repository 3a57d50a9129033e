#pragma once

#include <string>

namespace xmclrt::kernels {

/// OpenCL C has no namespaces. Returns the source with a suffix on each name that it declares at file scope, and with
/// its macros undefined at its end, so that several templates can stand in one program.
///
/// It counts on the format of opencl/: a declaration starts a line with INLINE, static, typedef, __constant or "} ".
std::string inOwnScope(const std::string& source, const std::string& suffix);

} // namespace xmclrt::kernels
