#ifndef OPENCV_XMCL_PROGRAM_HPP
#define OPENCV_XMCL_PROGRAM_HPP

#include "opencv2/xmcl/device.hpp"
#include "opencv2/xmcl/future.hpp"

#include <map>

namespace cv {
namespace xmcl {

//! @addtogroup xmcl
//! @{

//! How OpenCL C is compiled.
struct CV_EXPORTS CompilerOptions
{
    //! Exact arithmetic, optimised, in OpenCL C 1.2.
    CompilerOptions() : fastMath(false), optimize(true), languageVersion(120) {}

    //! Allows results that are less exact, and assumes that there are no NaNs or infinities.
    bool fastMath;
    //! Whether the compiler optimises.
    bool optimize;
    //! 110, 120, 200 or 300. One that the device lacks is an error.
    int languageVersion;
};

//! An OpenCL program, built for the calling thread's context and device. It is immutable.
class CV_EXPORTS Program
{
public:
    virtual ~Program();

    /** @brief Builds source, or finds it in the program cache. The error for a mistake in it has the compiler's log.
    @param source OpenCL C, which can use `XMCL_ARRAY`: see KernelArg::array.
    @param options How it is compiled.
    */
    static Ptr<Program> fromSource(const String& source, const CompilerOptions& options = CompilerOptions());

    /** @brief The same for the source in a file.
    @param path The file.
    @param options How it is compiled.
    */
    static Ptr<Program> fromFile(const String& path, const CompilerOptions& options = CompilerOptions());

    /** @brief Loads a binary. It is native code: pass only one that you trust.
    @param binary From getBinary(), on the same kind of device and driver.
    */
    static Ptr<Program> fromBinary(const std::vector<uchar>& binary);

    /** @brief Retains a program that has been built already.
    @param handle A `cl_program`.
    */
    static Ptr<Program> fromHandle(void* handle);

    //! Returns the device that it is built for.
    virtual Device getDevice() const = 0;
    //! Returns what the driver has made of it.
    virtual std::vector<uchar> getBinary() const = 0;
    //! Returns its `cl_program`.
    virtual void* ptr() const = 0;
};

//! What a kernel is given for one of its parameters.
struct CV_EXPORTS KernelArg
{
    //! The kind of that parameter.
    enum Kind
    {
        BUFFER, //!< A `__global` pointer.
        ARRAY,  //!< An `XMCL_ARRAY`.
        VALUE,  //!< A number, a vector or a struct.
        LOCAL   //!< A `__local` pointer.
    };

    //! A pointer to a whole UMat. For a region, use array().
    KernelArg(const UMat& buffer) : kind(BUFFER), umat(buffer), bytes(0) {}
    //! An `int`.
    KernelArg(int number) : KernelArg(VALUE, &number, sizeof number) {}
    //! A `float`.
    KernelArg(float number) : KernelArg(VALUE, &number, sizeof number) {}

    /** @brief Any UMat or region, for a parameter that is declared as `XMCL_ARRAY(float, name)`.

    The kernel reads `name.rank`, `name.elements`, `name.sizes[axis]` and `name.strides[axis]`, where channels count as
    a last axis. `XMCL_DATA(name)` points to the first element, and `XMCL_ELEMENT(name, index)` is the one at a
    row-major index.
    @param umat Of up to eight axes.
    */
    static KernelArg array(const UMat& umat)
    {
        KernelArg argument(umat);
        argument.kind = ARRAY;
        return argument;
    }

    //! A copy of a value of any plain type, such as `double` or cv::Vec4f.
    template <typename T>
    static KernelArg value(const T& value)
    {
        return KernelArg(VALUE, &value, sizeof value);
    }

    //! Local memory of this many bytes.
    static KernelArg local(size_t bytes) { return KernelArg(LOCAL, nullptr, bytes); }

    //! Which of the members below are used.
    Kind kind;
    //! The buffer or the array.
    UMat umat;
    //! The size of the value or of the local memory.
    size_t bytes;
    //! The value.
    std::vector<uchar> contents;

private:
    KernelArg(Kind kindOfParameter, const void* data, size_t size)
        : kind(kindOfParameter), bytes(size),
          contents(static_cast<const uchar*>(data), static_cast<const uchar*>(data) + (data ? size : 0))
    {
    }
};

//! One kernel of a Program. It can be launched again at once, from any thread of the program's context.
class CV_EXPORTS Kernel
{
public:
    //! Waits for the launches that no Future stands for any more.
    virtual ~Kernel();

    /** @brief Finds a kernel.
    @param program Where.
    @param name Its name in the source.
    */
    static Ptr<Kernel> create(const Ptr<Program>& program, const String& name);

    /** @brief Enqueues the kernel, in order with the calling thread's `cv::` calls.

    Where OpenCV has no device, UMats lie on the host. They are then copied there and back before this returns.
    @param global The work-items along one to three axes.
    @param args One for each parameter.
    @param local A work-group's size along those axes. Empty leaves it to the driver.
    */
    virtual Ptr<Future> launch(const std::vector<size_t>& global, const std::vector<KernelArg>& args,
                               const std::vector<size_t>& local = std::vector<size_t>()) = 0;
};

//! The type of a model's tensor.
struct CV_EXPORTS TensorType
{
    //! As in NumPy, such as `"float32"` or `"int64"`.
    String elementType;
    //! Empty for a scalar.
    std::vector<int> shape;
};

//! A node of a model, as the shape function of a CustomOperator sees it.
struct CV_EXPORTS OperatorNode
{
    //! The types of its inputs.
    std::vector<TensorType> inputs;
    //! Its numeric attributes. A number is a list of one, and a tensor is its elements.
    std::map<String, std::vector<double>> numbers;
    //! Its attributes that are texts.
    std::map<String, String> texts;
};

//! What that shape function decides.
struct CV_EXPORTS OperatorLaunch
{
    //! The types of the node's outputs.
    std::vector<TensorType> outputs;
    //! As for Kernel::launch. Empty gives one work-item to each element of the first output.
    std::vector<size_t> global;
    //! As for Kernel::launch.
    std::vector<size_t> local;
    //! Values and local arrays, for the parameters that follow the tensors.
    std::vector<KernelArg> args;
};

//! An OpenCL kernel that stands for a model's operator. It runs inside the graph, with no trip to the host.
struct CV_EXPORTS CustomOperator
{
    //! The kernel takes a row-major `XMCL_ARRAY` for each input and then for each output, of the model's own types.
    String source;
    //! Its name in the source.
    String kernelName;
    //! How it is compiled.
    CompilerOptions options;
    //! Called whenever a graph meets new input shapes, on the thread that runs it.
    std::function<OperatorLaunch(const OperatorNode&)> inferShapes;
};

//! @}

} // namespace xmcl
} // namespace cv

#endif
