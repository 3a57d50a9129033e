// Where a frame goes in a model's input.
#pragma once

#include "xmclrt/image.hpp"
#include "xmclrt/model.hpp"

namespace xmclrt::vision {

struct ImageSize
{
    int64_t width = 0;
    int64_t height = 0;
};

/// What an input shows of a frame, as in vision/region.cl.
using Region = std::array<float, 16>;

struct Placement
{
    TensorType tensor;
    Region region;
};

/// Throws unless the options are valid and the input can take an image.
void checkImageInput(const ImageOptions& options, const TensorInfo& input);

bool sizeFollowsFrame(const ImageOptions& options, const TensorInfo& input);

/// 1 or 3.
int channelAxisOf(const TensorInfo& input);

/// The size of the image in a tensor that is made for this input.
ImageSize imageSizeOf(const TensorInfo& input, const Shape& shape);

Placement placeFrame(const ImageOptions& options, const TensorInfo& input, const ImageSize& frame);

} // namespace xmclrt::vision
