#ifndef OPENCV_XMCL_SEGMENTER_HPP
#define OPENCV_XMCL_SEGMENTER_HPP

#include "opencv2/xmcl/frame.hpp"
#include "opencv2/xmcl/model.hpp"

namespace cv {
namespace xmcl {

//! @addtogroup xmcl
//! @{

//! What a Segmenter gives for each pixel.
enum SegmenterOutput
{
    SEGMENT_CLASS_IDS = 0,  //!< The best class, as CV_8U, or as CV_16U if there are more than 256.
    SEGMENT_PROBABILITY = 1 //!< The probability of one class, as CV_32F.
};

//! What turns a model's scores into probabilities.
enum Activation
{
    ACTIVATION_NONE = 0,    //!< They are probabilities already.
    ACTIVATION_SIGMOID = 1, //!< Each on its own.
    ACTIVATION_SOFTMAX = 2  //!< Across the classes.
};

//! The settings of a Segmenter.
struct CV_EXPORTS_W_SIMPLE SegmenterParams
{
    //! Stretches the frame, leaves its values as they are, and asks for class ids.
    CV_WRAP SegmenterParams()
        : output(SEGMENT_CLASS_IDS), classId(1), activation(ACTIVATION_SOFTMAX), precision(PRECISION_FP32)
    {
    }

    /** @brief Returns the settings for a family of models.
    @param name `"selfie"` for MediaPipe's selfie segmentation, or the path of a JSON file.
    */
    CV_WRAP static SegmenterParams preset(const String& name);

    /** @brief Returns the settings that a model's file holds.
    @param model One whose `.xmcl` file holds a preset.
    */
    CV_WRAP static SegmenterParams fromModel(const Ptr<Model>& model);

    //! How a frame becomes the model's input.
    CV_PROP_RW ImageParams image;
    //! What each pixel gets.
    CV_PROP_RW SegmenterOutput output;
    //! The class whose probability that is. A model with a single map has class 1 there, and class 0 elsewhere.
    CV_PROP_RW int classId;
    //! What the model's scores still need.
    CV_PROP_RW Activation activation;
    //! The names of the classes, by id.
    CV_PROP_RW std::vector<String> labels;
    //! How activations and weights are stored.
    CV_PROP_RW Precision precision;
};

//! Gives each pixel of a frame a class or a probability. Threads that share a segmenter take turns.
class CV_EXPORTS_W Segmenter
{
public:
    virtual ~Segmenter();

    /** @brief Creates a segmenter. Touches no device.
    @param model Its first output has a map of scores for each class, with the classes first or last.
    @param params The settings.
    */
    CV_WRAP static Ptr<Segmenter> create(const Ptr<Model>& model, const SegmenterParams& params);

    /** @brief Resizes the model's scores to the frame, and only then picks each pixel's class.

    With a UMat on the device for the mask, this enqueues the work and returns.
    @param frame Of any size.
    @param mask Of the frame's size. It is 0 where a centre crop leaves the frame unseen.
    */
    virtual void segment(const Frame& frame, OutputArray mask) = 0;

    /** @overload
    @param frame A grey, BGR or BGRA UMat or Mat, or a region of one.
    @param mask Of the frame's size.
    */
    CV_WRAP void segment(InputArray frame, OutputArray mask) { segment(Frame(frame), mask); }

    /** @brief Returns the name of a class, or its number if it has none.
    @param classId As in the mask.
    */
    CV_WRAP virtual String getLabel(int classId) const = 0;
};

//! @}

} // namespace xmcl
} // namespace cv

#endif
