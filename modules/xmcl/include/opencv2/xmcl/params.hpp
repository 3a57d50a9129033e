#ifndef OPENCV_XMCL_PARAMS_HPP
#define OPENCV_XMCL_PARAMS_HPP

#include "opencv2/core.hpp"

namespace cv {
namespace xmcl {

//! @addtogroup xmcl
//! @{

//! How activations and weights are stored. Inputs and outputs keep the model's types, and sums are always FP32.
enum Precision
{
    PRECISION_FP32 = 0, //!< Single precision.
    PRECISION_FP16 = 1  //!< Half precision on a GPU.
};

//! How a frame is brought to the size of a model's input. Sampling is that of cv::INTER_LINEAR.
enum ImageFit
{
    FIT_STRETCH = 0,    //!< Resizes to the input, whatever the aspect ratio.
    FIT_LETTERBOX = 1,  //!< Keeps the aspect ratio, puts the image at the top left and pads the rest.
    FIT_CENTER_CROP = 2 //!< Keeps the aspect ratio, covers the input and cuts off what is left over on both sides.
};

/** @brief How an 8-bit grey, BGR or BGRA frame becomes an input tensor.

Each element is `(pixel - mean) * scale`.
*/
struct CV_EXPORTS_W_SIMPLE ImageParams
{
    //! Stretches the frame and leaves its values as they are.
    CV_WRAP ImageParams()
        : fit(FIT_STRETCH), sizeMultiple(1), cropFraction(1), swapRB(false), padValue(0), scale(1, 1, 1)
    {
    }

    //! How the frame is brought to the input's size.
    CV_PROP_RW ImageFit fit;
    //! The input's size. Zero takes it from the model or, where the model leaves it open, from the frame.
    CV_PROP_RW Size size;
    //! A size taken from the frame is rounded up to a multiple of this. A letterbox then pads and does not resize.
    CV_PROP_RW int sizeMultiple;
    //! The share of the short side that a centre crop keeps.
    CV_PROP_RW double cropFraction;
    //! Whether the model wants RGB.
    CV_PROP_RW bool swapRB;
    //! The grey level of a letterbox's padding, before mean and scale.
    CV_PROP_RW double padValue;
    //! One value for each channel, in the tensor's order.
    CV_PROP_RW Scalar mean;
    //! One value for each channel, in the tensor's order. None may be zero: write `Scalar::all(1. / 255)`.
    CV_PROP_RW Scalar scale;
};

//! What a family of models is for.
enum Task
{
    TASK_DETECTION = 0,     //!< Run by Detector.
    TASK_CLASSIFICATION = 1 //!< Run by Classifier.
};

/** @brief Tells whether a preset belongs to DetectorParams or to ClassifierParams.
@param name A preset's name. The error for an unknown one lists all that are known.
*/
CV_EXPORTS_W Task getPresetTask(const String& name);

//! @}

} // namespace xmcl
} // namespace cv

#endif
