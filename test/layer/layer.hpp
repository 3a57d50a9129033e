#pragma once

#include <cstdint>
#include <string>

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
    /// Writes to a buffer and reads from one, but not maps.
    int64_t transfers = 0;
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

/// The references to OpenCL objects that the process holds, and its SVM blocks. resetCounters() leaves them alone.
struct References
{
    int64_t contexts = 0;
    int64_t queues = 0;
    int64_t buffers = 0;
    int64_t programs = 0;
    int64_t kernels = 0;
    int64_t events = 0;
    int64_t svmBlocks = 0;
};

References references();

/// Says how many more of each kind the process holds. Fewer do not count, since a driver may free earlier ones late.
std::string referencesAddedSince(const References& earlier);

/// While it lives, work that has ended says that it failed with this status. Only one may live at a time.
class FailWork
{
public:
    explicit FailWork(int32_t status);
    ~FailWork();
    FailWork(const FailWork&) = delete;
    FailWork& operator=(const FailWork&) = delete;
};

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
