#include "precomp.hpp"

#include "errors.hpp"
#include "future.hpp"
#include "job.hpp"
#include "model.hpp"
#include "program.hpp"
#include "tensor_types.hpp"
#include "xmclrt/program.hpp"

#include <mutex>

namespace cv::xmcl {
namespace {

xmclrt::CompilerOptions optionsOf(const CompilerOptions& options)
{
    return {options.fastMath, options.optimize, options.languageVersion};
}

std::variant<xmclrt::ValueArgument, xmclrt::LocalArray> plainArgument(const KernelArg& argument)
{
    if (argument.kind == KernelArg::LOCAL)
        return xmclrt::LocalArray{argument.bytes};
    if (argument.kind != KernelArg::VALUE)
        XMCL_BAD_ARG("OperatorLaunch::args can hold only values and local arrays");
    return xmclrt::ValueArgument{toRuntime(argument.contents)};
}

xmclrt::OperatorLaunch inferShapes(const CustomOperator& custom, const xmclrt::OperatorNode& node)
{
    OperatorNode given{{}, node.numbers, node.texts};
    for (const xmclrt::TensorType& input : node.inputs)
        given.inputs.push_back(toOpenCV(input));
    const OperatorLaunch chosen = custom.inferShapes(given);

    xmclrt::OperatorLaunch launch{{}, chosen.global, chosen.local, {}};
    for (const TensorType& output : chosen.outputs)
        launch.outputs.push_back(toRuntime(output));
    for (const KernelArg& argument : chosen.args)
        launch.arguments.push_back(plainArgument(argument));
    return launch;
}

class ProgramImpl final : public Program
{
public:
    explicit ProgramImpl(xmclrt::Program runtime) : program(std::move(runtime)) {}

    Device getDevice() const override { return toOpenCV(program.context()->device()); }

    std::vector<uchar> getBinary() const override
    {
        return toOpenCV(translateErrors(CV_Func, [&] { return program.binary(); }));
    }

    void* ptr() const override { return program.handle(); }

    const xmclrt::Program program;
};

template <typename Make>
Ptr<Program> makeProgram(const char* publicName, Make make)
{
    return translateErrors(publicName, [&] { return makePtr<ProgramImpl>(make(currentTarget().context)); });
}

/// The arguments of one launch.
class BoundArguments
{
public:
    BoundArguments(Job& job, const std::vector<KernelArg>& arguments) : job_(job)
    {
        for (const KernelArg& argument : arguments)
        {
            if (argument.kind == KernelArg::BUFFER || argument.kind == KernelArg::ARRAY)
                list_.push_back(bind(argument));
            else
                std::visit([&](const auto& plain) { list_.emplace_back(plain); }, plainArgument(argument));
        }
    }

    const std::vector<xmclrt::LaunchArgument>& list() const { return list_; }

    /// Copies back the arrays that lie on the host.
    void readBack() const
    {
        for (const auto& [tensor, array] : onHost_)
            xmclrt::copyTensor(job_.queue(), tensor, xmclrt::HostArray{tensor.type, array.mat().data, tensor.strides});
    }

private:
    xmclrt::LaunchArgument bind(const KernelArg& argument)
    {
        const Array array(argument.umat);
        if (array.empty())
            XMCL_BAD_ARG("Argument %zu is an empty UMat", list_.size());
        if (argument.kind == KernelArg::BUFFER && (!array.isContinuous() || argument.umat.offset != 0))
            XMCL_BAD_ARG("Argument %zu is a region of a UMat. Pass it as KernelArg::array.", list_.size());

        const TensorLayout layout = layoutOf(array, std::nullopt);
        const xmclrt::DeviceTensor tensor{{elementTypeOf(CV_MAT_DEPTH(array.type())), layout.shape},
                                          array.onDevice() ? job_.hold(argument.umat, ACCESS_RW)
                                                           : job_.upload(array.mat().data, spanInBytes(array)),
                                          array.onDevice() ? argument.umat.offset : 0,
                                          layout.strides};
        if (!array.onDevice())
            onHost_.emplace_back(tensor, array);
        return argument.kind == KernelArg::BUFFER ? xmclrt::LaunchArgument(tensor.buffer) : tensor;
    }

    Job& job_;
    std::vector<xmclrt::LaunchArgument> list_;
    std::vector<std::pair<xmclrt::DeviceTensor, Array>> onHost_;
};

class KernelImpl final : public Kernel
{
public:
    explicit KernelImpl(xmclrt::Kernel kernel) : kernel_(std::move(kernel)) {}

    Ptr<Future> launch(const std::vector<size_t>& global, const std::vector<KernelArg>& args,
                       const std::vector<size_t>& local) override
    {
        return translateErrors(CV_Func, [&] {
            const Target target = currentTarget();
            if (target.context != kernel_.program().context())
                XMCL_BAD_ARG("The kernel's program was built in another OpenCL context than the calling thread's");
            const std::lock_guard lock(mutex_);
            Job job(target, scratch_);
            const BoundArguments arguments(job, args);
            const xmclrt::Future work =
                kernel_.launch(queues_.find(target).queue, global, local, arguments.list(), job.operands());
            arguments.readBack();
            job.handOver(work);
            return makeFuture(work, target.context);
        });
    }

private:
    xmclrt::Kernel kernel_;
    std::mutex mutex_;
    xmclrt::BufferPool scratch_;
    RecentQueues queues_;
};

} // namespace

xmclrt::CustomOperators toRuntime(const std::map<String, CustomOperator>& operators)
{
    xmclrt::CustomOperators converted;
    for (const auto& [name, custom] : operators)
    {
        converted[name] = {custom.source, custom.kernelName, optionsOf(custom.options), {}};
        if (custom.inferShapes)
            converted[name].inferShapes = [own = custom](const auto& node) { return inferShapes(own, node); };
    }
    return converted;
}

Program::~Program() = default;

Ptr<Program> Program::fromSource(const String& source, const CompilerOptions& options)
{
    return makeProgram(CV_Func,
                       [&](auto context) { return xmclrt::Program::fromSource(context, source, optionsOf(options)); });
}

Ptr<Program> Program::fromFile(const String& path, const CompilerOptions& options)
{
    return makeProgram(CV_Func,
                       [&](auto context) { return xmclrt::Program::fromFile(context, path, optionsOf(options)); });
}

Ptr<Program> Program::fromBinary(const std::vector<uchar>& binary)
{
    return makeProgram(CV_Func, [&](auto context) { return xmclrt::Program::fromBinary(context, toRuntime(binary)); });
}

Ptr<Program> Program::fromHandle(void* handle)
{
    return makeProgram(CV_Func,
                       [&](auto context) { return xmclrt::Program::adopt(context, static_cast<cl_program>(handle)); });
}

Kernel::~Kernel() = default;

Ptr<Kernel> Kernel::create(const Ptr<Program>& program, const String& name)
{
    const xmclrt::Program& built = implementationOf<ProgramImpl>(program, "program", "Program::fromSource").program;
    return translateErrors(CV_Func, [&] { return makePtr<KernelImpl>(xmclrt::Kernel(built, name)); });
}

} // namespace cv::xmcl
