#include "vision/frames.hpp"

#include "ir/fail.hpp"

#include <algorithm>

namespace xmclrt {
namespace vision {
namespace {

struct Component
{
    int plane;
    /// In elements.
    int first;
    int step;
};

struct Format
{
    std::array<Component, 3> components;
    /// By how many bits a pixel's position is shifted to reach the second and the third.
    int shiftX = 0;
    int shiftY = 0;
};

Format formatOf(PixelFormat format)
{
    switch (format)
    {
    case PixelFormat::Grey: return {{{{0, 0, 1}, {0, 0, 1}, {0, 0, 1}}}};
    case PixelFormat::Bgr: return {{{{0, 0, 3}, {0, 1, 3}, {0, 2, 3}}}};
    case PixelFormat::Rgb: return {{{{0, 2, 3}, {0, 1, 3}, {0, 0, 3}}}};
    case PixelFormat::Bgra: return {{{{0, 0, 4}, {0, 1, 4}, {0, 2, 4}}}};
    case PixelFormat::Rgba: return {{{{0, 2, 4}, {0, 1, 4}, {0, 0, 4}}}};
    case PixelFormat::Nv12: return {{{{0, 0, 1}, {1, 0, 2}, {1, 1, 2}}}, 1, 1};
    case PixelFormat::Nv21: return {{{{0, 0, 1}, {1, 1, 2}, {1, 0, 2}}}, 1, 1};
    case PixelFormat::I420: return {{{{0, 0, 1}, {1, 0, 1}, {2, 0, 1}}}, 1, 1};
    case PixelFormat::Yuyv: return {{{{0, 0, 2}, {0, 1, 4}, {0, 3, 4}}}, 1, 0};
    }
    fail(ErrorCode::InvalidArgument, "{} is not a pixel format", static_cast<int>(format));
}

} // namespace

bool isYuv(PixelFormat format)
{
    return formatOf(format).shiftX != 0;
}

void checkFrameSize(int64_t width, int64_t height)
{
    if (std::min(width, height) < 1 || std::max(width, height) > maxSide)
        fail(ErrorCode::InvalidArgument, "a frame's sides must be from 1 to {}, not {}x{}", maxSide, width, height);
}

std::array<std::size_t, 3> checkedPlaneBytes(const Frame& frame)
{
    checkFrameSize(frame.width, frame.height);
    if (frame.depth != DType::U8 && frame.depth != DType::U16 && frame.depth != DType::F32)
        fail(ErrorCode::InvalidArgument, "a frame must hold uint8, uint16 or float32, not {}", toString(frame.depth));
    if (frame.colorSpace < ColorSpace::Bt601Limited || frame.colorSpace > ColorSpace::Bt709Full)
        fail(ErrorCode::InvalidArgument, "{} is not a colour space", static_cast<int>(frame.colorSpace));

    const std::size_t size = byteSize(frame.depth);
    std::array<std::size_t, 3> bytes{};
    for (int index = 0; index < 3; ++index)
    {
        const Plane& plane = frame.planes[index];
        const auto [rows, elements] = planeSize(frame.format, index, frame.width, frame.height);
        if (rows == 0)
            continue;
        const std::size_t rowBytes = elements * size;
        if (plane.pitch < rowBytes || plane.pitch > static_cast<std::size_t>(INT32_MAX / rows))
            fail(ErrorCode::InvalidArgument,
                 "the pitch of plane {} must cover its rows of {} bytes and keep it under 2 GiB, but is {}", index,
                 rowBytes, plane.pitch);
        if ((plane.pitch | plane.offset) % size != 0)
            fail(ErrorCode::InvalidArgument, "the offset and the pitch of plane {} must be multiples of {}", index,
                 size);
        bytes[index] = (rows - 1) * plane.pitch + rowBytes;
    }
    return bytes;
}

std::array<Plane, 3> componentsOf(const Frame& frame)
{
    std::array<Plane, 3> places;
    auto* place = places.data();
    for (const Component& component : formatOf(frame.format).components)
    {
        *place = frame.planes[component.plane];
        place++->offset += component.first * byteSize(frame.depth);
    }
    return places;
}

std::array<int32_t, 16> layoutOf(const Frame& frame)
{
    const Format format = formatOf(frame.format);
    const auto step = [&](int index) { return format.components[index].step; };
    const auto pitch = [&](int index) {
        return static_cast<int32_t>(frame.planes[format.components[index].plane].pitch / byteSize(frame.depth));
    };
    return {frame.width, frame.height, format.shiftX, format.shiftY, step(0),
            pitch(0),    step(1),      pitch(1),      step(2),       pitch(2)};
}

std::array<float, 8> colourOf(const Frame& frame)
{
    const ColorSpace space = frame.colorSpace;
    const bool is709 = space == ColorSpace::Bt709Limited || space == ColorSpace::Bt709Full;
    const bool isFull = space == ColorSpace::Bt601Full || space == ColorSpace::Bt709Full;
    // The shares of red and blue in luma define each standard.
    const float red = is709 ? 0.2126F : 0.299F;
    const float blue = is709 ? 0.0722F : 0.114F;
    const float green = 1 - red - blue;
    const float chroma = isFull ? 2 : 2 * 255.0F / 224;
    return {isFull ? 0 : 16.0F,
            isFull ? 1 : 255.0F / 219,
            chroma * (1 - blue),
            -chroma * (1 - blue) * blue / green,
            -chroma * (1 - red) * red / green,
            chroma * (1 - red)};
}

} // namespace vision

std::pair<int, int> planeSize(PixelFormat format, int plane, int width, int height)
{
    const auto [components, shiftX, shiftY] = vision::formatOf(format);
    std::pair<int, int> size;
    for (int index = 0; index < 3; ++index)
    {
        if (components[index].plane != plane)
            continue;
        const int columns = index == 0 ? width : ((width - 1) >> shiftX) + 1;
        size = {index == 0 ? height : ((height - 1) >> shiftY) + 1,
                std::max(size.second, columns * components[index].step)};
    }
    return size;
}

} // namespace xmclrt
