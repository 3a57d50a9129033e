#pragma once

#include "xmclrt/context.hpp"

namespace xmclrt {

struct Svm
{
    SvmCapabilities capabilities;
    std::unique_ptr<const SvmFunctions> functions;
};

/// Loads the SVM calls, and keeps those of the driver's claims that a trial confirms. `context` must outlive the
/// result.
Svm probeSvm(const Context& context);

/// Keeps only the OpenCL context alive, so that `context` may own it.
std::shared_ptr<void> allocateSvmBlock(const Context& context, std::size_t bytes, SvmKind kind);

/// Whether the buffer was made over an SVM block.
bool liesInSvm(cl_mem buffer);

cl_map_flags mapFlags(SvmAccess access);

} // namespace xmclrt
