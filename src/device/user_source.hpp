#pragma once

#include "device/handles.hpp"
#include "xmclrt/context.hpp"

namespace xmclrt {

/// Builds a user's source behind opencl/user/arrays.cl. The context owns the result.
cl_program buildUserSource(Context& context, std::string_view source, const CompilerOptions& options);

/// What a user's kernel is given for one parameter.
enum class ParameterKind
{
    Buffer,
    Value,
    Local
};

/// Throws unless the kernel takes these. A driver would read a number as the address of a buffer.
void checkParameters(cl_kernel kernel, const std::string& name, const std::vector<ParameterKind>& kinds);

} // namespace xmclrt
