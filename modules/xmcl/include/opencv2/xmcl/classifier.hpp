#ifndef OPENCV_XMCL_CLASSIFIER_HPP
#define OPENCV_XMCL_CLASSIFIER_HPP

#include "opencv2/xmcl/model.hpp"
#include "opencv2/xmcl/params.hpp"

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
    deviation.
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
    //! The names of the classes, by id.
    CV_PROP_RW std::vector<String> labels;
    //! How activations and weights are stored.
    CV_PROP_RW Precision precision;
};

/** @brief Tells what frames show. Only the best classes leave the device.

A classifier is for one thread at a time. It compiles its kernels for the first frame, and reports then if the model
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
    @param frame An 8-bit grey, BGR or BGRA UMat or Mat of any size, or a region of one.
    @param classes The best ClassifierParams::topK classes, best score first.
    */
    CV_WRAP virtual void classify(InputArray frame, CV_OUT std::vector<Classification>& classes) = 0;

    /** @brief Returns the name of a class, or its number if it has none.
    @param classId As in Classification::classId.
    */
    CV_WRAP virtual String getLabel(int classId) const = 0;
};

//! @}

} // namespace xmcl
} // namespace cv

#endif
