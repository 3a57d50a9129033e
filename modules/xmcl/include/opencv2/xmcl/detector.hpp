#ifndef OPENCV_XMCL_DETECTOR_HPP
#define OPENCV_XMCL_DETECTOR_HPP

#include "opencv2/xmcl/frame.hpp"
#include "opencv2/xmcl/model.hpp"

namespace cv {
namespace xmcl {

//! @addtogroup xmcl
//! @{

//! The settings of a Detector. Start from preset(), and change what differs.
struct CV_EXPORTS_W_SIMPLE DetectorParams
{
    //! Names no preset yet.
    CV_WRAP DetectorParams()
        : scoreThreshold(0), nmsThreshold(0), classAgnostic(false), maxDetections(0), precision(PRECISION_FP32)
    {
    }

    /** @brief Returns the settings for a family of models.
    @param name Such as `"yolox"`, `"yolov8"` or `"yunet"`, or the path of a JSON file.
    */
    CV_WRAP static DetectorParams preset(const String& name);

    /** @brief Returns the settings that a model's file holds.
    @param model One whose `.xmcl` file holds a preset.
    */
    CV_WRAP static DetectorParams fromModel(const Ptr<Model>& model);

    //! The JSON of the preset, which says how the model's outputs become boxes.
    CV_PROP_RW String presetJson;
    //! How a frame becomes the model's input.
    CV_PROP_RW ImageParams image;
    //! A box is kept if its score is above this.
    CV_PROP_RW float scoreThreshold;
    //! A box is dropped if its intersection over union with a better one that was kept is above this.
    CV_PROP_RW float nmsThreshold;
    //! Whether that better one may be of another class.
    CV_PROP_RW bool classAgnostic;
    //! Only this many of the best are returned. Zero means all.
    CV_PROP_RW int maxDetections;
    //! The names of the classes, by id. Empty takes them from the model's metadata, or else from the preset.
    CV_PROP_RW std::vector<String> labels;
    //! How activations and weights are stored.
    CV_PROP_RW Precision precision;
};

/** @brief Finds objects in frames. Only the final boxes leave the device.

Threads that share a detector take turns. It compiles its kernels for the first frame, and reports then if the preset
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
    @param frame Of any size.
    @param detections The objects, best score first.
    @param instances Only for a model with masks: a CV_32S image of the frame's size. Each pixel has the position in
    `detections` of the best one whose mask covers it, or -1.
    */
    virtual void detect(const Frame& frame, std::vector<Detection>& detections, OutputArray instances = noArray()) = 0;

    /** @brief The same, but it leaves the results on the device and does not wait.
    @param frame Of any size.
    @param detections Their table is reused from call to call.
    @param instances As above.
    */
    virtual void detect(const Frame& frame, DeviceDetections& detections, OutputArray instances = noArray()) = 0;

    /** @overload
    @param frame A grey, BGR or BGRA UMat or Mat, or a region of one.
    @param detections The objects, best score first.
    */
    CV_WRAP void detect(InputArray frame, CV_OUT std::vector<Detection>& detections)
    {
        detect(Frame(frame), detections);
    }

    /** @brief Returns the name of a class, or its number if it has none.
    @param classId As in Detection::classId.
    */
    CV_WRAP virtual String getLabel(int classId) const = 0;
};

//! @}

} // namespace xmcl
} // namespace cv

#endif
