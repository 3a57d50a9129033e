#pragma once

#include <cstdint>

/// An OpenCL loader layer that sees every call in the process, OpenCV's as well as xmcl's.
///
/// A program that links it loads it, and so do its children. Any other program loads it through OPENCL_LAYERS. If
/// XMCL_LAYER_REPORT names a file, the counters are written there as JSON when the process ends.
namespace xmcl_test::layer {

struct Counters
{
    /// Writes to a buffer, maps for writing, and buffers created from host memory.
    int64_t uploads = 0;
    int64_t uploadedBytes = 0;
    int64_t readOrMappedBytes = 0;
    /// Buffers and SVM blocks.
    int64_t allocations = 0;
    int64_t programsFromSource = 0;
    /// From source or from a binary.
    int64_t builds = 0;
    int64_t launches = 0;
};

/// True once the loader has taken the layer in, which is at the process's first OpenCL call.
bool isActive();

/// What happened since the last resetCounters().
Counters counters();
void resetCounters();

enum class PosedSvm
{
    None,
    /// The real driver's SVM, under the names of cl_amd_svm.
    AmdExtension,
    /// As AmdExtension, but every allocation fails.
    BrokenAmdExtension
};

/// While it lives, every platform and device claims to be OpenCL 1.2. Only one may live at a time.
class PoseAsOpenCL12
{
public:
    explicit PoseAsOpenCL12(PosedSvm svm = PosedSvm::None);
    ~PoseAsOpenCL12();
    PoseAsOpenCL12(const PoseAsOpenCL12&) = delete;
    PoseAsOpenCL12& operator=(const PoseAsOpenCL12&) = delete;
};

} // namespace xmcl_test::layer
