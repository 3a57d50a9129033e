#pragma once

#include <CL/cl.h>

#include <array>
#include <cstddef>

namespace xmclrt {

/// An 8-bit grey, BGR or BGRA image in device memory.
struct Frame
{
    cl_mem buffer = nullptr;
    /// Where the first pixel lies, and the distance between rows, in bytes.
    std::size_t offset = 0;
    std::size_t pitch = 0;
    int width = 0;
    int height = 0;
    int channels = 0;
};

/// How a frame is brought to the size of a model's input.
enum class ImageFit
{
    Stretch,
    /// Keeps the aspect ratio, puts the image at the top left and pads the rest.
    Letterbox,
    /// Keeps the aspect ratio, covers the input and cuts off what is left over on both sides.
    CenterCrop
};

/// How a frame becomes an input tensor. Each element is (pixel - mean) * scale, in the tensor's channel order.
struct ImageOptions
{
    ImageFit fit = ImageFit::Stretch;
    /// Zero takes the size from the model or, where the model leaves it open, from the frame.
    int width = 0;
    int height = 0;
    /// A size taken from the frame is rounded up to a multiple of this; a letterbox then pads and does not resize.
    int sizeMultiple = 1;
    /// The share of the short side that a centre crop keeps.
    double cropFraction = 1;
    /// The model wants RGB.
    bool swapRedBlue = false;
    /// The grey level of a letterbox's padding.
    double padValue = 0;
    std::array<double, 3> mean{0, 0, 0};
    std::array<double, 3> scale{1, 1, 1};
};

} // namespace xmclrt
