#ifndef OPENCV_XMCL_PARAMS_HPP
#define OPENCV_XMCL_PARAMS_HPP

#include "opencv2/core.hpp"
#include "opencv2/imgproc.hpp"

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

//! How a frame, or a box in it, is brought to the size of a model's input.
enum ImageFit
{
    FIT_STRETCH = 0,    //!< Resizes to the input, whatever the aspect ratio.
    FIT_LETTERBOX = 1,  //!< Keeps the aspect ratio, and pads the rest.
    FIT_CENTER_CROP = 2 //!< Keeps the aspect ratio, covers the input and cuts off what is left over on both sides.
};

/** @brief How a Frame becomes an input tensor.

Each element is `(level - mean) * scale`, where a level goes from 0 to 255 whatever the frame's depth.
*/
struct CV_EXPORTS_W_SIMPLE ImageParams
{
    //! Stretches the frame and leaves its values as they are.
    CV_WRAP ImageParams()
        : fit(FIT_STRETCH), interpolation(INTER_LINEAR), sizeMultiple(1), cropFraction(1), center(false),
          roundSize(false), swapRB(false), padValue(0), scale(1, 1, 1)
    {
    }

    //! How the frame is brought to the input's size.
    CV_PROP_RW ImageFit fit;
    //! cv::INTER_LINEAR, cv::INTER_NEAREST, cv::INTER_NEAREST_EXACT or cv::INTER_AREA.
    CV_PROP_RW int interpolation;
    //! The input's size. Zero takes it from the model.
    CV_PROP_RW Size size;
    //! The size where the model leaves it open. Zero takes it from the frame.
    CV_PROP_RW Size defaultSize;
    //! A size taken from the frame is rounded up to a multiple of this. A letterbox then pads and does not resize.
    CV_PROP_RW int sizeMultiple;
    //! The share of the short side that a centre crop keeps.
    CV_PROP_RW double cropFraction;
    //! Whether a letterbox has its image in the middle, and not at the top left.
    CV_PROP_RW bool center;
    //! Whether a letterbox rounds its image's size to the nearest pixel, and not down.
    CV_PROP_RW bool roundSize;
    //! Whether the model wants RGB.
    CV_PROP_RW bool swapRB;
    //! The grey level of all that lies outside the frame, before mean and scale.
    CV_PROP_RW double padValue;
    //! One value for each channel, in the tensor's order.
    CV_PROP_RW Scalar mean;
    //! One value for each channel, in the tensor's order. None may be zero: write `Scalar::all(1. / 255)`.
    CV_PROP_RW Scalar scale;
};

//! How an output becomes an 8-bit image: each level is `value * scale + offset`, rounded and saturated.
struct CV_EXPORTS_W_SIMPLE ImageOutputParams
{
    //! For BGR from 0 to 1.
    CV_WRAP ImageOutputParams() : scale(255), offset(0), swapRB(false) {}

    //! The levels in one unit of the output.
    CV_PROP_RW double scale;
    //! The level of an output of zero.
    CV_PROP_RW double offset;
    //! Whether the model gives RGB.
    CV_PROP_RW bool swapRB;
};

//! What a family of models is for.
enum Task
{
    TASK_DETECTION = 0,      //!< Run by Detector.
    TASK_CLASSIFICATION = 1, //!< Run by Classifier.
    TASK_SEGMENTATION = 2    //!< Run by Segmenter.
};

/** @brief Tells which task a preset is for.
@param name A preset's name, or the path of a JSON file. The error for an unknown one lists all that are known.
*/
CV_EXPORTS_W Task getPresetTask(const String& name);

//! @}

} // namespace xmcl
} // namespace cv

#endif
