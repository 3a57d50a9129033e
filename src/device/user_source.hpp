#pragma once

#include "device/handles.hpp"
#include "xmclrt/context.hpp"

namespace xmclrt {

/// Builds a user's source behind opencl/user/arrays.cl. The context owns the result.
cl_program buildUserSource(Context& context, std::string_view source, const CompilerOptions& options);

void checkParameterCount(cl_kernel kernel, const std::string& name, std::size_t given);

} // namespace xmclrt
