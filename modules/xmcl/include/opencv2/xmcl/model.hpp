#ifndef OPENCV_XMCL_MODEL_HPP
#define OPENCV_XMCL_MODEL_HPP

#include "opencv2/core.hpp"

namespace cv {
namespace xmcl {

//! @addtogroup xmcl
//! @{

/** @brief A network and its weights, as readModel() returns them.

A model is immutable and tied to no device. Any number of graphs, detectors and threads may share it.
*/
class CV_EXPORTS_W Model
{
public:
    virtual ~Model();

    //! Returns the names of the inputs, in the order in which Graph::run takes them.
    CV_WRAP virtual std::vector<String> getInputNames() const = 0;

    //! Returns the names of the outputs, in the file's order.
    CV_WRAP virtual std::vector<String> getOutputNames() const = 0;

    /** @brief Returns the shape that the file declares for an input or output.

    A size that the file leaves open is -1. The result is empty for a scalar, and where the file declares no shape.
    @param name The name of an input or output.
    */
    CV_WRAP virtual std::vector<int> getShape(const String& name) const = 0;
};

/** @brief Reads an ONNX or TFLite model. Touches no device.
@param path The model's file.
*/
CV_EXPORTS_W Ptr<Model> readModel(const String& path);

/** @overload
@param buffer The contents of a model's file. The model keeps a copy.
*/
CV_EXPORTS_W Ptr<Model> readModel(const std::vector<uchar>& buffer);

//! @}

} // namespace xmcl
} // namespace cv

#endif
