#pragma once

#include <CL/cl.h>

#include <cstddef>
#include <string>
#include <vector>

namespace xmclrt {

/// The kinds of shared virtual memory that a device has. All are false on an OpenCL 1.2 loader or driver.
/// The environment variable XMCL_SVM, if set, lists the kinds that may be used.
struct SvmCapabilities
{
    bool coarseGrainBuffer = false;
    bool fineGrainBuffer = false;
    bool fineGrainSystem = false;
    bool atomics = false;

    /// Each kind by its name, as in XMCL_SVM.
    static const std::vector<std::pair<std::string, bool SvmCapabilities::*>>& kinds();
};

enum class SvmKind
{
    /// The host may touch it only between map() and unmap().
    CoarseGrain,
    FineGrain,
    FineGrainWithAtomics
};

enum class SvmAccess
{
    Read,
    /// The former contents are lost.
    Overwrite,
    ReadWrite
};

/// The SVM calls of one context, from OpenCL 2.0 or cl_amd_svm. Unless isValid(), each throws.
///
/// copy(), fill() and map() return when they, and all that was enqueued before them, have finished.
class SvmFunctions
{
public:
    virtual ~SvmFunctions() = default;

    virtual bool isValid() const = 0;

    /// Never returns null. An alignment of zero suits every OpenCL type.
    virtual void* allocate(std::size_t bytes, SvmKind kind, unsigned alignment = 0) const = 0;
    /// Does not wait for work that uses the memory.
    virtual void free(void* memory) const = 0;
    /// `memory` may point into the middle of an allocation.
    virtual void setKernelArgument(cl_kernel kernel, unsigned index, const void* memory) const = 0;
    /// Either side may be ordinary host memory.
    virtual void copy(cl_command_queue queue, void* destination, const void* source, std::size_t bytes) const = 0;
    /// `patternBytes` is a power of two up to 128 that divides `bytes` and the address.
    virtual void fill(cl_command_queue queue, void* memory, const void* pattern, std::size_t patternBytes,
                      std::size_t bytes) const = 0;
    virtual void map(cl_command_queue queue, void* memory, std::size_t bytes, SvmAccess access) const = 0;
    /// Enqueues and returns.
    virtual void unmap(cl_command_queue queue, void* memory) const = 0;
};

} // namespace xmclrt
