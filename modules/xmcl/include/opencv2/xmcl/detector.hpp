#ifndef OPENCV_XMCL_DETECTOR_HPP
#define OPENCV_XMCL_DETECTOR_HPP

#include "opencv2/xmcl/model.hpp"
#include "opencv2/xmcl/params.hpp"

namespace cv {
namespace xmcl {

//! @addtogroup xmcl
//! @{

//! An object that a Detector found.
struct CV_EXPORTS_W_SIMPLE Detection
{
    //! An empty box.
    CV_WRAP Detection() : score(0), classId(0) {}

    //! In frame pixels, clipped to the frame. A box that lies wholly outside it is not reported.
    CV_PROP_RW Rect2d box;
    //! From 0 to 1.
    CV_PROP_RW float score;
    //! Counts from 0. Detector::getLabel names it.
    CV_PROP_RW int classId;
    //! In frame pixels, not clipped. Empty if the model has none.
    CV_PROP_RW std::vector<Point2f> keypoints;
};

//! The settings of a Detector. Start from preset(), and change what differs.
struct CV_EXPORTS_W_SIMPLE DetectorParams
{
    //! Names no preset yet.
    CV_WRAP DetectorParams() : scoreThreshold(0), nmsThreshold(0), precision(PRECISION_FP32) {}

    /** @brief Returns the settings for a family of models.
    @param name `"yolox"` for YOLOX with COCO's labels, or `"yunet"` for YuNet's faces with five keypoints.
    */
    CV_WRAP static DetectorParams preset(const String& name);

    /** @brief Returns the settings that a model's file holds.
    @param model One whose `.xmcl` file holds a preset.
    */
    CV_WRAP static DetectorParams fromModel(const Ptr<Model>& model);

    //! The preset that says how the model's outputs become boxes. Empty means the one in the model's file.
    CV_PROP_RW String presetName;
    //! How a frame becomes the model's input.
    CV_PROP_RW ImageParams image;
    //! A box is kept if its score is above this.
    CV_PROP_RW float scoreThreshold;
    //! A box is dropped if its intersection over union with a better one of its class is above this.
    CV_PROP_RW float nmsThreshold;
    //! The names of the classes, by id.
    CV_PROP_RW std::vector<String> labels;
    //! How activations and weights are stored.
    CV_PROP_RW Precision precision;
};

/** @brief Finds objects in frames. Only the final boxes leave the device.

A detector is for one thread at a time. It compiles its kernels for the first frame, and reports then if the preset
does not fit the model.
*/
class CV_EXPORTS_W Detector
{
public:
    virtual ~Detector();

    /** @brief Creates a detector. Touches no device.
    @param model The network. One error lists all its unsupported operators, if it has any.
    @param params The settings, from DetectorParams::preset.
    */
    CV_WRAP static Ptr<Detector> create(const Ptr<Model>& model, const DetectorParams& params);

    /** @brief Finds the objects in a frame, and waits for the result.
    @param frame An 8-bit grey, BGR or BGRA UMat or Mat of any size, or a region of one.
    @param detections The objects, best score first.
    */
    CV_WRAP virtual void detect(InputArray frame, CV_OUT std::vector<Detection>& detections) = 0;

    /** @brief Returns the name of a class, or its number if it has none.
    @param classId As in Detection::classId.
    */
    CV_WRAP virtual String getLabel(int classId) const = 0;
};

//! @}

} // namespace xmcl
} // namespace cv

#endif
