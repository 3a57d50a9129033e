#include "precomp.hpp"

#include "errors.hpp"
#include "inputs.hpp"
#include "tensor_types.hpp"

namespace cv::xmcl {
namespace {

static_assert(FORMAT_GRAY == static_cast<int>(xmclrt::PixelFormat::Grey) &&
              FORMAT_NV12 == static_cast<int>(xmclrt::PixelFormat::Nv12) &&
              FORMAT_YUYV == static_cast<int>(xmclrt::PixelFormat::Yuyv) &&
              BT709_FULL == static_cast<int>(xmclrt::ColorSpace::Bt709Full));

/// The rows, and the elements in each.
std::pair<int, int> planeSize(PixelFormat format, int plane, Size frame)
{
    return xmclrt::planeSize(static_cast<xmclrt::PixelFormat>(format), plane, frame.width, frame.height);
}

PixelFormat usualFormat(int type)
{
    switch (CV_MAT_CN(type))
    {
    case 1: return FORMAT_GRAY;
    case 3: return FORMAT_BGR;
    case 4: return FORMAT_BGRA;
    default: XMCL_BAD_ARG("A frame of %s needs a PixelFormat. Pass it as a Frame.", typeToString(type).c_str());
    }
}

/// Splits one array that has the chroma below the luma.
template <typename Matrix>
std::vector<Matrix> planesOf(const Matrix& stacked, PixelFormat format)
{
    const int height = stacked.rows / 3 * 2;
    if (stacked.channels() != 1 || stacked.rows % 3 != 0 || stacked.cols % 2 != 0 ||
        (format == FORMAT_I420 && !stacked.isContinuous()))
        XMCL_BAD_ARG(
            "As one array, this format needs one channel, an even width and 3/2 of an even height, and for I420 "
            "no padding. Otherwise pass a vector of its planes.");
    const Matrix chroma = stacked.rowRange(height, stacked.rows);
    if (format != FORMAT_I420)
        return {stacked.rowRange(0, height), chroma};
    const Matrix halves = chroma.reshape(1, height);
    return {stacked.rowRange(0, height), halves.rowRange(0, height / 2), halves.rowRange(height / 2, height)};
}

/// Returns the frame's size, and settles an automatic format.
template <typename Matrix>
Size checkPlanes(std::vector<Matrix>& planes, PixelFormat& format)
{
    const int type = planes[0].type();
    const int depth = CV_MAT_DEPTH(type);
    if (planes[0].dims != 2 || (depth != CV_8U && depth != CV_16U && depth != CV_32F))
        XMCL_BAD_ARG("A frame must be a 2-D array of CV_8U, CV_16U or CV_32F, but this is a %d-D array of %s",
                     planes[0].dims, typeToString(type).c_str());
    if (format < FORMAT_AUTO || format > FORMAT_YUYV)
        XMCL_BAD_ARG("%d is not a PixelFormat", format);
    format = format == FORMAT_AUTO ? usualFormat(type) : format;
    const Size twoByTwo(2, 2);
    if (planes.size() == 1 && planeSize(format, 1, twoByTwo).first > 0)
        planes = planesOf(planes[0], format);

    const int pixelElements = planeSize(format, 0, twoByTwo).second / 2;
    if (planes[0].channels() != 1 && planes[0].channels() != pixelElements)
        XMCL_BAD_ARG("This format has %d channel(s), but the array has %d", pixelElements, planes[0].channels());
    const Size size(planes[0].cols * planes[0].channels() / pixelElements, planes[0].rows);
    for (size_t index = 0; index < std::max<size_t>(planes.size(), 3); ++index)
    {
        const auto [rows, elements] = planeSize(format, static_cast<int>(index), size);
        const Matrix plane = index < planes.size() ? planes[index] : Matrix();
        if (plane.rows != rows || plane.cols * plane.channels() != elements || (rows > 0 && plane.depth() != depth))
            XMCL_BAD_ARG("Plane %zu of a %dx%d frame needs %d rows of %d elements of %s, but has %d of %d of %s", index,
                         size.width, size.height, rows, elements, depthToString(depth), plane.rows,
                         plane.cols * plane.channels(), depthToString(plane.depth()));
    }
    return size;
}

} // namespace

Frame::Frame(InputArrayOfArrays planes, PixelFormat format, ColorSpace colorSpace)
    : format_(format), colorSpace_(colorSpace)
{
    if (planes.empty() || (isArrayList(planes) && planes.total(0) == 0))
        XMCL_BAD_ARG("The frame is empty. Check that the image or video was read.");
    if (planes.isUMatVector())
        planes.getUMatVector(umats_);
    else if (planes.isUMat())
        umats_ = {planes.getUMat()};
    else if (isArrayList(planes))
        planes.getMatVector(mats_);
    else
        mats_ = {planes.getMat()};
    size_ = umats_.empty() ? checkPlanes(mats_, format_) : checkPlanes(umats_, format_);
}

xmclrt::Frame bindFrame(Job& job, const Frame& frame)
{
    const _InputArray planes = frame.planes();
    xmclrt::Frame bound{frame.size().width, frame.size().height, static_cast<xmclrt::PixelFormat>(frame.format()),
                        elementTypeOf(planes.depth(0)), static_cast<xmclrt::ColorSpace>(frame.colorSpace())};
    for (size_t index = 0; index < planes.total(); ++index)
    {
        const Array plane(planes, static_cast<int>(index));
        const Location location = locate(job, plane);
        bound.planes[index] = {location.buffer, location.offset, plane.step(0)};
    }
    return bound;
}

} // namespace cv::xmcl
