#ifndef OPENCV_XMCL_GRAPH_HPP
#define OPENCV_XMCL_GRAPH_HPP

#include "opencv2/xmcl/context.hpp"
#include "opencv2/xmcl/frame.hpp"
#include "opencv2/xmcl/model.hpp"

namespace cv {
namespace xmcl {

//! @addtogroup xmcl
//! @{

//! The settings of a Graph.
struct CV_EXPORTS_W_SIMPLE GraphParams
{
    //! Takes tensors, and computes every output in FP32.
    CV_WRAP GraphParams() : precision(PRECISION_FP32) {}

    /** @brief Makes an input take a frame instead of a tensor.
    @param inputName One of Model::getInputNames().
    @param image How the frame becomes that input.
    */
    CV_WRAP void setImage(const String& inputName, const ImageParams& image) { images[inputName] = image; }

    /** @brief Makes an output an 8-bit grey or BGR image instead of a tensor.
    @param outputName One that the graph computes, of the shape NxCxHxW or NxHxWxC.
    @param image How its values become levels.
    */
    CV_WRAP void setImageOutput(const String& outputName, const ImageOutputParams& image)
    {
        imageOutputs[outputName] = image;
    }

    /** @brief Gives an input another shape than the model declares. Its layers must allow that.
    @param inputName One of Model::getInputNames().
    @param shape A size of -1 is left open, and may change from run to run.
    */
    CV_WRAP void setShape(const String& inputName, const std::vector<int>& shape) { shapes[inputName] = shape; }

    //! How activations and weights are stored.
    CV_PROP_RW Precision precision;
    //! The tensors to compute, in the order wanted; any in the model will do, also an input. Empty means its outputs.
    CV_PROP_RW std::vector<String> outputs;
    //! The inputs that take a frame, by name.
    std::map<String, ImageParams> images;
    //! The outputs that are images, by name.
    std::map<String, ImageOutputParams> imageOutputs;
    //! The shapes that replace the model's, by input name.
    std::map<String, std::vector<int>> shapes;
    //! Where the graph runs and its UMats live. Empty means the context of the thread that calls it.
    ocl::OpenCLExecutionContext context;
    //! Empty takes the context's: see setWorkspace().
    Ptr<Workspace> workspace;
    //! If not empty, a whole UMat on the device that holds the weights. Too small a one is an error that tells the
    //! size.
    UMat weightMemory;
};

//! The bytes of device memory that a Graph needs.
struct CV_EXPORTS MemoryNeeds
{
    //! None.
    MemoryNeeds() : weights(0), workspace(0) {}

    //! For GraphParams::weightMemory.
    size_t weights;
    //! For a Workspace. If sizes within the model depend on data, this and `weights` end at the first such place.
    size_t workspace;
    //! Each input, as the tensor that the model sees.
    std::vector<size_t> inputs;
    //! Each output. Empty if their sizes depend on data.
    std::vector<size_t> outputs;
};

/** @brief Runs any model: arrays in, arrays out.

Threads that share a graph take turns. It compiles its kernels in the first run, and keeps them on disk for later
processes. Graphs of one model in one context share their weights.
*/
class CV_EXPORTS_W Graph
{
public:
    //! Waits for the unfinished runs that no Future stands for.
    virtual ~Graph();

    /** @brief Creates a graph. Touches no device.
    @param model The network. One error lists all its unsupported operators, if it has any.
    @param params The settings.
    */
    CV_WRAP static Ptr<Graph> create(const Ptr<Model>& model, const GraphParams& params = GraphParams());

    /** @brief Runs the model once.

    With UMats on the device, this enqueues the work and returns, as OpenCV's own functions do. Later `cv::` calls see
    the results, and the arrays may be released at once. Host arrays are read and written before it returns.

    OpenCV 4 lacks some tensor types. There, a boolean tensor is CV_8U; int64, uint32 and uint64 tensors are CV_32S;
    and these four are converted on the host. A scalar is 1x1, and a vector is a column.

    @param inputs A Mat or UMat for each of the model's inputs: a vector of them, or a single one. An input with
    ImageParams takes a frame. Any other takes a tensor of the model's type, such as a blob from
    cv::dnn::blobFromImage, where channels count as a last axis.
    @param outputs A vector of Mats or UMats, or a single one if there is one output. Each is reused if it has the
    right shape and type. It may be a region of a larger array, or one of the inputs.
    */
    CV_WRAP virtual void run(InputArrayOfArrays inputs, OutputArrayOfArrays outputs) = 0;

    /** @overload
    @param frame For a model with one input, which has ImageParams.
    @param outputs As above.
    */
    virtual void run(const Frame& frame, OutputArrayOfArrays outputs) = 0;

    /** @brief Runs a model of one image on parts of a frame, as one batch.
    @param frame Of any size.
    @param crops The parts.
    @param outputs Each has a first axis with an item for each part.
    @param transforms CV_32F, of Nx2x3: for each part, the matrix from the pixels of the model's input to the frame's.
    */
    virtual void run(const Frame& frame, const Crops& crops, OutputArrayOfArrays outputs,
                     OutputArray transforms = noArray()) = 0;

    /** @brief Starts a run, and returns its future.

    The inputs may be changed or released at once: host arrays have been copied, and the calling thread's later `cv::`
    calls come after the run.
    @param inputs As for run().
    */
    CV_WRAP virtual Ptr<Future> submit(InputArrayOfArrays inputs) = 0;

    /** @overload
    @param frame For a model with one input, which has ImageParams.
    */
    virtual Ptr<Future> submit(const Frame& frame) = 0;

    //! Shapes by input name, for inputs whose own are open. That of a frame is its height and width.
    typedef std::map<String, std::vector<int>> Shapes;

    /** @brief Tells what the graph needs on its device. Allocates and compiles nothing.
    @param shapes Those of the inputs.
    */
    virtual MemoryNeeds getMemoryNeeds(const Shapes& shapes = Shapes()) = 0;

    /** @brief Compiles, uploads the weights and takes the workspace, which the first run would do otherwise.
    @param shapes Those of the inputs.
    */
    virtual void load(const Shapes& shapes = Shapes()) = 0;

    //! Returns the model, and with it the private data of its file.
    CV_WRAP virtual Ptr<Model> getModel() const = 0;

    /** @brief Lets other parts of the process take this graph, as it is loaded in its context, by a number.
    @param id One that is not in use.
    */
    virtual void publish(int64 id) = 0;

    /** @brief Returns a published graph. It stays usable when it is withdrawn.
    @param id What publish() was given.
    */
    static Ptr<Graph> take(int64 id);

    /** @brief Ends a publication, also while the graph is in use.
    @param id What publish() was given.
    */
    static void withdraw(int64 id);
};

//! @}

} // namespace xmcl
} // namespace cv

#endif
