// Pixel formats. The input kernel knows none: it reads three components, each from its own place.
#pragma once

#include "xmclrt/image.hpp"

namespace xmclrt::vision {

/// Up to here, single precision places a sample well within a hundredth of a pixel.
constexpr int maxSide = 1 << 15;

bool isYuv(PixelFormat format);

void checkFrameSize(int64_t width, int64_t height);

/// Throws unless the frame is valid. Returns, for each plane, the bytes from its first pixel to the end of its last.
std::array<std::size_t, 3> checkedPlaneBytes(const Frame& frame);

/// Where blue, green and red start, or Y, U and V.
std::array<Plane, 3> componentsOf(const Frame& frame);

/// These are the `layout` and the `colour` of vision/sample_image.cl.
std::array<int32_t, 16> layoutOf(const Frame& frame);
std::array<float, 8> colourOf(const Frame& frame);

} // namespace xmclrt::vision
