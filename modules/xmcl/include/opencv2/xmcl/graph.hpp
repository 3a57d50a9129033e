#ifndef OPENCV_XMCL_GRAPH_HPP
#define OPENCV_XMCL_GRAPH_HPP

#include "opencv2/xmcl/model.hpp"
#include "opencv2/xmcl/params.hpp"

#include <map>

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

    /** @brief Gives an input another shape than the model declares. Its layers must allow that.
    @param inputName One of Model::getInputNames().
    @param shape A size of -1 is left open, and may change from run to run.
    */
    CV_WRAP void setShape(const String& inputName, const std::vector<int>& shape) { shapes[inputName] = shape; }

    //! How activations and weights are stored.
    CV_PROP_RW Precision precision;
    //! The tensors to compute, in the order wanted; any in the model will do. Empty means all its outputs.
    CV_PROP_RW std::vector<String> outputs;
    //! The inputs that take a frame, by name.
    std::map<String, ImageParams> images;
    //! The shapes that replace the model's, by input name.
    std::map<String, std::vector<int>> shapes;
};

/** @brief Runs any model: arrays in, arrays out.

A graph is for one thread at a time. It compiles its kernels in the first run, and keeps them on disk for later
processes.
*/
class CV_EXPORTS_W Graph
{
public:
    //! Waits for the graph's unfinished runs.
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
};

//! @}

} // namespace xmcl
} // namespace cv

#endif
