#ifndef OPENCV_XMCL_CLASSIFIER_HPP
#define OPENCV_XMCL_CLASSIFIER_HPP

#include "opencv2/xmcl/frame.hpp"
#include "opencv2/xmcl/model.hpp"

namespace cv {
namespace xmcl {

//! @addtogroup xmcl
//! @{

//! A class that a Classifier gave to a frame.
struct CV_EXPORTS_W_SIMPLE Classification
{
    //! Class 0, with a score of 0.
    CV_WRAP Classification() : classId(0), score(0) {}

    //! Counts from 0. Classifier::getLabel names it.
    CV_PROP_RW int classId;
    //! A probability.
    CV_PROP_RW float score;
};

//! The settings of a Classifier. Start from preset(), and change what differs.
struct CV_EXPORTS_W_SIMPLE ClassifierParams
{
    //! Stretches the frame, leaves its values as they are, and asks for the best class.
    CV_WRAP ClassifierParams() : topK(1), precision(PRECISION_FP32) {}

    /** @brief Returns the settings for a family of models.
    @param name `"imagenet"` for networks trained as torchvision's are: a centre crop, RGB, and ImageNet's mean and
    deviation. Or the path of a JSON file.
    */
    CV_WRAP static ClassifierParams preset(const String& name);

    /** @brief Returns the settings that a model's file holds.
    @param model One whose `.xmcl` file holds a preset.
    */
    CV_WRAP static ClassifierParams fromModel(const Ptr<Model>& model);

    //! How a frame becomes the model's input.
    CV_PROP_RW ImageParams image;
    //! How many of the best classes to return.
    CV_PROP_RW int topK;
    //! The names of the classes, by id. Empty takes them from the model's metadata.
    CV_PROP_RW std::vector<String> labels;
    //! How activations and weights are stored.
    CV_PROP_RW Precision precision;
};

/** @brief Tells what frames show. Only the best classes leave the device.

Threads that share a classifier take turns. It compiles its kernels for the first frame, and reports then if the model
is not a classifier.
*/
class CV_EXPORTS_W Classifier
{
public:
    virtual ~Classifier();

    /** @brief Creates a classifier. Touches no device.
    @param model The network. One error lists all its unsupported operators, if it has any.
    @param params The settings, from ClassifierParams::preset.
    */
    CV_WRAP static Ptr<Classifier> create(const Ptr<Model>& model, const ClassifierParams& params);

    /** @brief Classifies a frame, and waits for the result.
    @param frame Of any size.
    @param classes The best ClassifierParams::topK classes, best score first.
    */
    virtual void classify(const Frame& frame, std::vector<Classification>& classes) = 0;

    /** @overload
    @param frame A grey, BGR or BGRA UMat or Mat, or a region of one.
    @param classes The best classes.
    */
    CV_WRAP void classify(InputArray frame, CV_OUT std::vector<Classification>& classes)
    {
        classify(Frame(frame), classes);
    }

    /** @brief Classifies parts of a frame in one batch, and waits for the results.
    @param frame Of any size.
    @param crops The parts.
    @param classes The best classes of each.
    */
    virtual void classify(const Frame& frame, const Crops& crops,
                          std::vector<std::vector<Classification>>& classes) = 0;

    /** @brief The same into an array. With a UMat on the device, this does not wait for the results.
    @param frame Of any size.
    @param crops The parts.
    @param table CV_32FC2, with a row for each part. Each element is a class and its score, the best first.
    */
    virtual void classifyInto(const Frame& frame, const Crops& crops, OutputArray table) = 0;

    /** @brief Returns the name of a class, or its number if it has none.
    @param classId As in Classification::classId.
    */
    CV_WRAP virtual String getLabel(int classId) const = 0;
};

//! @}

} // namespace xmcl
} // namespace cv

#endif
