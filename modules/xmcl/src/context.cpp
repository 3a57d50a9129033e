#include "precomp.hpp"

#include "context.hpp"
#include "errors.hpp"
#include "job.hpp"

namespace cv::xmcl {
namespace {

class WorkspaceImpl final : public Workspace
{
public:
    explicit WorkspaceImpl(std::shared_ptr<xmclrt::Workspace> runtime) : workspace(std::move(runtime)) {}

    size_t getSize() const override { return workspace->bytes(); }

    const std::shared_ptr<xmclrt::Workspace> workspace;
};

/// The runtime's side of each of a context's devices.
std::vector<std::shared_ptr<xmclrt::Context>> sidesOf(ocl::Context context)
{
    if (context.empty() && !openCVHasDevice())
        return {currentTarget().context};
    if (context.empty())
        context = ocl::OpenCLExecutionContext::getCurrentRef().getContext();
    std::vector<std::shared_ptr<xmclrt::Context>> sides;
    for (size_t index = 0; index < context.ndevices(); ++index)
        sides.push_back(runtimeContext(context, context.device(index)));
    return sides;
}

/// A failure shows at the queues' next use.
void order(const ocl::OpenCLExecutionContext& earlier, const ocl::OpenCLExecutionContext& later) noexcept
{
    if (earlier.empty() || later.empty() || earlier.getContext().ptr() != later.getContext().ptr())
        return;
    const auto first = static_cast<cl_command_queue>(earlier.getQueue().ptr());
    const auto second = static_cast<cl_command_queue>(later.getQueue().ptr());
    cl_event marker = nullptr;
    if (first == second || clEnqueueMarkerWithWaitList(first, 0, nullptr, &marker) != CL_SUCCESS)
        return;
    clFlush(first);
    clEnqueueBarrierWithWaitList(second, 1, &marker, nullptr);
    clReleaseEvent(marker);
}

} // namespace

ContextScope::ContextScope(const ocl::OpenCLExecutionContext& context) : isBound_(!context.empty())
{
    if (!isBound_)
        return;
    usedOpenCL_ = ocl::useOpenCL();
    former_ = ocl::OpenCLExecutionContext::getCurrentRef();
    order(former_, context);
    context.bind();
}

ContextScope::~ContextScope()
{
    if (!isBound_)
        return;
    order(ocl::OpenCLExecutionContext::getCurrentRef(), former_);
    ocl::OpenCLExecutionContext::getCurrentRef() = former_;
    ocl::setUseOpenCL(usedOpenCL_);
}

std::vector<ocl::OpenCLExecutionContext> createContexts(const std::vector<Device>& devices, size_t memoryBudget)
{
    if (!ocl::haveOpenCL())
        XMCL_ERROR(Unsupported, "This OpenCV cannot hold an OpenCL context. Choose a device with useDevice().");
    return translateErrors(CV_Func, [&] {
        std::vector<xmclrt::Device> members;
        for (const Device& device : devices)
            members.push_back(toRuntime(device));
        const auto opened = xmclrt::Context::openTogether(members);
        opened[0]->setMemoryBudget(memoryBudget);

        const ocl::Context context = ocl::Context::fromHandle(opened[0]->handle());
        std::vector<ocl::OpenCLExecutionContext> sides(devices.size());
        for (size_t known = 0; known < context.ndevices(); ++known)
        {
            // From here on OpenCV's context keeps the runtime's, and with it the budget.
            runtimeContext(context, context.device(known));
            for (size_t index = 0; index < devices.size(); ++index)
                if (devices[index].handle == context.device(known).ptr())
                    sides[index] = ocl::OpenCLExecutionContext::create(context, context.device(known));
        }
        return sides;
    });
}

void setMemoryBudget(size_t bytes, const ocl::Context& context)
{
    translateErrors(CV_Func, [&] { contextOrCurrent(context)->setMemoryBudget(bytes); });
}

size_t getMemoryInUse(const ocl::Context& context)
{
    return translateErrors(CV_Func, [&] { return contextOrCurrent(context)->memoryInUse(); });
}

Workspace::~Workspace() = default;

Ptr<Workspace> Workspace::create()
{
    return makePtr<WorkspaceImpl>(std::make_shared<xmclrt::Workspace>());
}

Ptr<Workspace> Workspace::create(const UMat& memory)
{
    return translateErrors(CV_Func, [&] {
        return makePtr<WorkspaceImpl>(
            std::make_shared<xmclrt::Workspace>(wholeBufferOf(memory, "A workspace's memory")));
    });
}

std::shared_ptr<xmclrt::Workspace> runtimeWorkspace(const Ptr<Workspace>& workspace)
{
    return workspace ? implementationOf<WorkspaceImpl>(workspace, "workspace", "Workspace::create").workspace : nullptr;
}

void setWorkspace(const Ptr<Workspace>& workspace, const ocl::Context& context)
{
    for (const auto& side : translateErrors(CV_Func, [&] { return sidesOf(context); }))
        side->setWorkspace(runtimeWorkspace(workspace));
}

Ptr<Workspace> getWorkspace(const ocl::Context& context)
{
    const auto workspace = translateErrors(CV_Func, [&] { return contextOrCurrent(context)->workspace(); });
    return workspace ? makePtr<WorkspaceImpl>(workspace) : Ptr<WorkspaceImpl>();
}

} // namespace cv::xmcl
