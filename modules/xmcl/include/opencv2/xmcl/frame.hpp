#ifndef OPENCV_XMCL_FRAME_HPP
#define OPENCV_XMCL_FRAME_HPP

#include "opencv2/core.hpp"

namespace cv {
namespace xmcl {

//! @addtogroup xmcl
//! @{

//! How a Frame's elements make pixels.
enum PixelFormat
{
    FORMAT_AUTO = -1, //!< Grey, BGR or BGRA, by the number of channels.
    FORMAT_GRAY = 0,  //!< One channel.
    FORMAT_BGR = 1,   //!< OpenCV's usual order.
    FORMAT_RGB = 2,   //!< Three channels.
    FORMAT_BGRA = 3,  //!< Alpha is ignored.
    FORMAT_RGBA = 4,  //!< Alpha is ignored.
    FORMAT_NV12 = 5,  //!< A plane of Y, and one with a U and a V for each 2x2 pixels.
    FORMAT_NV21 = 6,  //!< The same with V before U.
    FORMAT_I420 = 7,  //!< A plane of Y, and one each of U and V for each 2x2 pixels.
    FORMAT_YUYV = 8   //!< One plane of Y, U, Y and V for each two pixels.
};

//! How YUV becomes colours.
enum ColorSpace
{
    BT601_LIMITED = 0, //!< As in cv::cvtColor, and most video of standard definition.
    BT601_FULL = 1,    //!< As in JPEG.
    BT709_LIMITED = 2, //!< As in most video of high definition.
    BT709_FULL = 3     //!< The same with levels from 0 to 255.
};

/** @brief A picture as a camera or a decoder gives it. It shares the memory of its arrays.

Elements are CV_8U, CV_16U over their whole range (as in P010), or CV_32F from 0 to 1.

@code
// 1080 rows that a decoder has padded to 1088.
std::vector<UMat> planes = {surface(Rect(0, 0, 1920, 1080)), surface(Rect(0, 1088, 1920, 540))};
detector->detect(xmcl::Frame(planes, xmcl::FORMAT_NV12, xmcl::BT709_LIMITED), found);
@endcode
*/
class CV_EXPORTS Frame
{
public:
    /** @brief Checks the arrays against the format.
    @param planes One Mat or UMat, or a region of one, laid out as for cv::cvtColor. Or a vector with one for each
    plane, each with its own offset and step.
    @param format How their elements make pixels.
    @param colorSpace Matters only for YUV.
    */
    explicit Frame(InputArrayOfArrays planes, PixelFormat format = FORMAT_AUTO, ColorSpace colorSpace = BT601_LIMITED);

    //! Returns its width and height in pixels.
    Size size() const { return size_; }
    //! Returns its format, which is never FORMAT_AUTO.
    PixelFormat format() const { return format_; }
    //! Returns how its YUV becomes colours.
    ColorSpace colorSpace() const { return colorSpace_; }
    //! Returns a vector of Mats or UMats, with one for each plane.
    _InputArray planes() const { return umats_.empty() ? _InputArray(mats_) : _InputArray(umats_); }

private:
    Size size_;
    PixelFormat format_;
    ColorSpace colorSpace_;
    std::vector<Mat> mats_;
    std::vector<UMat> umats_;
};

//! An object that a Detector found.
struct CV_EXPORTS_W_SIMPLE Detection
{
    //! An empty box.
    CV_WRAP Detection() : score(0), classId(0), anchor(0) {}

    //! In frame pixels, clipped to the frame. A box that lies wholly outside it is not reported.
    CV_PROP_RW Rect2d box;
    //! From 0 to 1.
    CV_PROP_RW float score;
    //! Counts from 0. Detector::getLabel names it.
    CV_PROP_RW int classId;
    //! The row of the model's output that it came from.
    CV_PROP_RW int anchor;
    //! In frame pixels, not clipped. Empty if the model has none.
    CV_PROP_RW std::vector<Point2f> keypoints;
    //! One for each keypoint. They are 1 if the model gives none.
    CV_PROP_RW std::vector<float> keypointScores;
};

//! A Detector's results, left on the device.
struct CV_EXPORTS DeviceDetections
{
    //! Waits, and copies them to the host.
    std::vector<Detection> download() const;

    /** @brief A CV_32F matrix. Its first row starts with the number of detections, and the number of their keypoints.

    A row for each detection follows, the best first: x, y, width, height, score, class, anchor, and then x, y and score
    for each keypoint. The rest is working memory.
    */
    UMat table;
};

/** @brief Parts of a frame, each of which becomes an item of one batch.

A part may be empty or reach past the frame, where it is padded. There may be none.
*/
struct CV_EXPORTS Crops
{
    /** @brief Each rectangle is fitted to the input as a whole frame would be.
    @param rects In frame pixels.
    */
    static Crops rects(const std::vector<Rect2d>& rects);

    /** @brief Each rectangle is turned upright.
    @param rects In frame pixels, where the middle of the first one is at 0, as cv::minAreaRect gives them.
    */
    static Crops rotatedRects(const std::vector<RotatedRect>& rects);

    /** @brief Each crop is what cv::warpAffine would give.
    @param transforms From the frame to the model's input.
    */
    static Crops transforms(const std::vector<Matx23d>& transforms);

    /** @brief Each set of keypoints is brought as near to a template as turning, scaling and moving can.

    This is the fit of cv::FaceRecognizerSF::alignCrop.
    @param keypoints In frame pixels. Each set has at least as many as the template.
    @param target The template: two or more points, in the input's pixels.
    */
    static Crops aligned(const std::vector<std::vector<Point2f>>& keypoints, const std::vector<Point2f>& target);

    /** @brief The same for the first keypoints of each detection. Only their number is read back from the device.
    @param detections From Detector::detect.
    @param target The template.
    */
    static Crops aligned(const DeviceDetections& detections, const std::vector<Point2f>& target);

    /** @brief The box of each detection. Only their number is read back from the device.
    @param detections From Detector::detect.
    @param scale Enlarges each about its centre.
    */
    static Crops boxes(const DeviceDetections& detections, double scale = 1);

    //! What one of the functions above has noted.
    struct Impl;
    //! Null for no crops.
    std::shared_ptr<const Impl> impl;
};

//! @}

} // namespace xmcl
} // namespace cv

#endif
