#include "precomp.hpp"

#include "errors.hpp"
#include "params.hpp"
#include "target.hpp"
#include "xmclrt/svm.hpp"

namespace cv::xmcl {
namespace {

static_assert(SVMFunctions::COARSE_GRAIN == static_cast<int>(xmclrt::SvmKind::CoarseGrain) &&
              SVMFunctions::FINE_GRAIN == static_cast<int>(xmclrt::SvmKind::FineGrain) &&
              SVMFunctions::FINE_GRAIN_WITH_ATOMICS == static_cast<int>(xmclrt::SvmKind::FineGrainWithAtomics));

class SVMFunctionsImpl final : public SVMFunctions
{
public:
    explicit SVMFunctionsImpl(std::shared_ptr<xmclrt::Context> context)
        : context_(std::move(context)), functions_(context_->svmFunctions())
    {
    }

    bool isValid() const override { return functions_.isValid(); }

    void* allocate(size_t bytes, Kind kind, unsigned alignment) const override
    {
        const auto runtimeKind = static_cast<xmclrt::SvmKind>(kind);
        return translateErrors(CV_Func, [&] { return functions_.allocate(bytes, runtimeKind, alignment); });
    }

    void free(void* memory) const override
    {
        translateErrors(CV_Func, [&] { functions_.free(memory); });
    }

    void setKernelArg(const ocl::Kernel& kernel, int index, const void* memory) const override
    {
        const auto handle = static_cast<cl_kernel>(kernel.ptr());
        translateErrors(CV_Func, [&] { functions_.setKernelArgument(handle, static_cast<unsigned>(index), memory); });
    }

    void copy(void* dst, const void* src, size_t bytes, const ocl::Queue& queue) const override
    {
        translateErrors(CV_Func, [&] { functions_.copy(queueOrCurrent(queue), dst, src, bytes); });
    }

    void fill(void* memory, const void* pattern, size_t patternBytes, size_t bytes,
              const ocl::Queue& queue) const override
    {
        translateErrors(CV_Func, [&] { functions_.fill(queueOrCurrent(queue), memory, pattern, patternBytes, bytes); });
    }

    void map(void* memory, size_t bytes, AccessFlag access, const ocl::Queue& queue) const override
    {
        translateErrors(CV_Func, [&] { functions_.map(queueOrCurrent(queue), memory, bytes, toRuntime(access)); });
    }

    void unmap(void* memory, const ocl::Queue& queue) const override
    {
        translateErrors(CV_Func, [&] { functions_.unmap(queueOrCurrent(queue), memory); });
    }

private:
    cl_command_queue queueOrCurrent(const ocl::Queue& queue) const
    {
        if (!queue.empty())
            return static_cast<cl_command_queue>(queue.ptr());
        const Target target = currentTarget();
        if (target.context->handle() != context_->handle())
            XMCL_BAD_ARG("The calling thread is bound to another OpenCL context. Pass a queue.");
        return target.queue;
    }

    std::shared_ptr<xmclrt::Context> context_;
    const xmclrt::SvmFunctions& functions_;
};

} // namespace

SVMFunctions::~SVMFunctions() = default;

SVMCapabilities getSVMCapabilities(const ocl::Context& context)
{
    const auto found = translateErrors(CV_Func, [&] { return contextOrCurrent(context)->svmCapabilities(); });
    SVMCapabilities capabilities;
    capabilities.coarseGrainBuffer = found.coarseGrainBuffer;
    capabilities.fineGrainBuffer = found.fineGrainBuffer;
    capabilities.fineGrainSystem = found.fineGrainSystem;
    capabilities.atomics = found.atomics;
    return capabilities;
}

SVMCapabilities getSVMCapabilities()
{
    return getSVMCapabilities(ocl::Context());
}

Ptr<SVMFunctions> getSVMFunctions(const ocl::Context& context)
{
    return translateErrors(CV_Func, [&] { return makePtr<SVMFunctionsImpl>(contextOrCurrent(context)); });
}

} // namespace cv::xmcl
