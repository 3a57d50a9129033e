#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

namespace xmcl_test::layer {

/// The calls of whatever lies below the layer, and the layer's own.
inline const cl_icd_dispatch* next = nullptr;
inline cl_icd_dispatch hooks;

/// Wraps the hooks that are there already.
void hookReferences();

} // namespace xmcl_test::layer
