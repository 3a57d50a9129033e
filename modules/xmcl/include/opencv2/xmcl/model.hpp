#ifndef OPENCV_XMCL_MODEL_HPP
#define OPENCV_XMCL_MODEL_HPP

#include "opencv2/xmcl/params.hpp"
#include "opencv2/xmcl/program.hpp"

namespace cv {
namespace xmcl {

//! @addtogroup xmcl
//! @{

//! What a model's file says about itself.
struct CV_EXPORTS ModelInfo
{
    //! Describes no model.
    ModelInfo() : version(0), crc(0) {}

    //! Such as `"ONNX opset 11"`.
    String format;
    //! In the order in which Graph::run takes them.
    std::vector<String> inputNames;
    //! In the file's order.
    std::vector<String> outputNames;
    //! Of each input and output. A size that the file leaves open is -1.
    std::map<String, TensorType> types;

    //! The version of the `.xmcl` format. This and the rest are zero or empty for any other file.
    int version;
    //! A CRC-32 that stands for the whole file.
    unsigned crc;
    //! The name of the preset that it holds.
    String presetName;
    //! The application's own bytes.
    std::vector<uchar> privateData;
};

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

    //! Returns all that the file says about itself.
    virtual ModelInfo getInfo() const = 0;
};

//! How a model is read.
struct CV_EXPORTS ReadParams
{
    //! No custom operators, and no trust.
    ReadParams() : trustBinaries(false) {}

    //! By `"domain.Name"` in ONNX, and by the custom code in TFLite. They take the place of built-in ones.
    std::map<String, CustomOperator> operators;
    //! Lets graphs run the device binaries in a `.xmcl` file. They are native code, and a checksum is no signature.
    bool trustBinaries;
};

/** @brief Reads an ONNX, TFLite or `.xmcl` model. Touches no device.
@param path The model's file.
*/
CV_EXPORTS_W Ptr<Model> readModel(const String& path);

/** @overload
@param buffer The contents of a model's file. The model keeps a copy.
*/
CV_EXPORTS_W Ptr<Model> readModel(const std::vector<uchar>& buffer);

/** @overload
@param path The model's file.
@param params Custom operators, and whether binaries are trusted.
*/
CV_EXPORTS Ptr<Model> readModel(const String& path, const ReadParams& params);

/** @overload
@param buffer The contents of a model's file. The model keeps a copy.
@param params Custom operators, and whether binaries are trusted.
*/
CV_EXPORTS Ptr<Model> readModel(const std::vector<uchar>& buffer, const ReadParams& params);

/** @brief Reads what a `.xmcl` file says about itself, without loading its model.
@param path The file.
*/
CV_EXPORTS ModelInfo readModelInfo(const String& path);

/** @overload
@param buffer The contents of a `.xmcl` file.
*/
CV_EXPORTS ModelInfo readModelInfo(const std::vector<uchar>& buffer);

/** @brief Tells which task the preset in a model's file is for.
@param model One whose `.xmcl` file holds a preset.
*/
CV_EXPORTS_W Task getModelTask(const Ptr<Model>& model);

//! What compileModel() stores beside the model. From a `.xmcl` file, it keeps the preset and data that are left empty.
struct CV_EXPORTS CompileParams
{
    //! The model alone.
    CompileParams() : withBinaries(false), precision(PRECISION_FP32) {}

    //! The name of a preset, or the path of a JSON file.
    String preset;
    //! Any bytes of the application's own.
    std::vector<uchar> privateData;
    //! Stores the programs that the model and the preset need on the calling thread's device.
    bool withBinaries;
    //! The precision of those programs.
    Precision precision;
    //! For those programs, the shapes of the inputs whose own are open.
    std::map<String, std::vector<int>> shapes;
    //! As in ReadParams. They are not stored.
    std::map<String, CustomOperator> operators;
};

/** @brief Writes a `.xmcl` file, whole or not at all.
@param modelPath An ONNX, TFLite or `.xmcl` file. Its external weights are stored too.
@param path The file to write.
@param params What else to store.
*/
CV_EXPORTS void compileModel(const String& modelPath, const String& path,
                             const CompileParams& params = CompileParams());

//! @}

} // namespace xmcl
} // namespace cv

#endif
