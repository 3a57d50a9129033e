#pragma once

#include "xmclrt/custom_operator.hpp"

namespace xmclrt::ir {

/// A custom operator's kernel, for one node's shapes.
struct CustomKernel
{
    std::string source;
    std::string name;
    CompilerOptions options;
    OperatorLaunch launch;
};

/// The xmcl_layout of opencl/user/arrays.cl. Throws if the array has too many axes or elements for it.
ValueArgument layoutArgument(const Shape& shape, const Strides& strides);

} // namespace xmclrt::ir
