#pragma once

#include "xmclrt/buffer.hpp"

#include <array>

namespace xmclrt {

enum class PixelFormat
{
    Grey,
    Bgr,
    Rgb,
    Bgra,
    Rgba,
    /// Two planes. The second has U and V in turn, or V and U, for each 2x2 pixels.
    Nv12,
    Nv21,
    /// Three planes, with a U and a V for each 2x2 pixels.
    I420,
    /// One plane, with a U and a V for each two pixels of a row.
    Yuyv
};

/// How YUV becomes colours.
enum class ColorSpace
{
    Bt601Limited,
    Bt601Full,
    Bt709Limited,
    Bt709Full
};

struct Plane
{
    cl_mem buffer = nullptr;
    /// Where the first pixel lies, and the distance between rows, in bytes.
    std::size_t offset = 0;
    std::size_t pitch = 0;
};

/// An image in device memory.
struct Frame
{
    int width = 0;
    int height = 0;
    PixelFormat format = PixelFormat::Bgr;
    /// U8, U16 over its whole range, or F32 from 0 to 1.
    DType depth = DType::U8;
    ColorSpace colorSpace = ColorSpace::Bt601Limited;
    std::array<Plane, 3> planes{};
};

/// The rows of one of a format's planes, and the elements in each. Both are zero for a plane that it lacks.
std::pair<int, int> planeSize(PixelFormat format, int plane, int width, int height);

/// What each row of a table says about one part of a frame.
struct CropStyle
{
    enum class Kind
    {
        /// x, y, width and height.
        Boxes,
        /// The centre's x and y, width, height, and the degrees that it is turned clockwise.
        TurnedBoxes,
        /// A 2x3 matrix from the frame to the input.
        Transforms,
        /// Points, which a similarity transform brings as near as it can to `target`.
        Keypoints
    };
    Kind kind = Kind::Boxes;
    /// Enlarges a box about its centre.
    float scale = 1;
    /// Pairs of x and y, in the input's pixels.
    std::vector<float> target{};
    /// The columns from one point's x to the next one's.
    int pointColumns = 2;

    bool operator==(const CropStyle& other) const
    {
        return kind == other.kind && scale == other.scale && target == other.target &&
               pointColumns == other.pointColumns;
    }
};

/// Parts of a frame, which become one batch.
struct CroppedFrame
{
    Frame frame;
    /// A float32 matrix with a row for each part. It may have none.
    DeviceTensor table;
    CropStyle style;
};

/// How a frame, or a box in it, is brought to the size of a model's input.
enum class ImageFit
{
    Stretch,
    /// Keeps the aspect ratio, and pads the rest.
    Letterbox,
    /// Keeps the aspect ratio, covers the input and cuts off what is left over on both sides.
    CenterCrop
};

/// As the interpolations of OpenCV's resize.
enum class Sampling
{
    Nearest,
    NearestExact,
    Linear,
    Area
};

/// How a frame becomes an input tensor. Each element is (level - mean) * scale, in the tensor's channel order, where a
/// level goes from 0 to 255.
struct ImageOptions
{
    ImageFit fit = ImageFit::Stretch;
    Sampling sampling = Sampling::Linear;
    /// Zero takes the size from the model or, where the model leaves it open, from the defaults.
    int width = 0;
    int height = 0;
    /// Zero takes it from the frame.
    int defaultWidth = 0;
    int defaultHeight = 0;
    /// A size taken from the frame is rounded up to a multiple of this; a letterbox then pads and does not resize.
    int sizeMultiple = 1;
    /// The share of the short side that a centre crop keeps.
    double cropFraction = 1;
    /// A letterbox has its image in the middle, and not at the top left.
    bool isCentered = false;
    /// A letterbox rounds its image's size to the nearest pixel, and not down.
    bool roundsToNearest = false;
    /// The model wants RGB.
    bool swapRedBlue = false;
    /// The grey level of all that lies outside the frame.
    double padValue = 0;
    std::array<double, 3> mean{0, 0, 0};
    std::array<double, 3> scale{1, 1, 1};
};

/// How an output becomes an 8-bit image of height x width x channels: each level is value * scale + offset.
struct ImageOutput
{
    double scale = 255;
    double offset = 0;
    /// The model gives RGB.
    bool swapRedBlue = false;
};

} // namespace xmclrt
