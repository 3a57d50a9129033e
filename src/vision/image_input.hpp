#pragma once

#include "ir/builder.hpp"
#include "xmclrt/image.hpp"
#include "xmclrt/model.hpp"

namespace xmclrt::vision {

struct ImageSize
{
    int64_t width = 0;
    int64_t height = 0;
};

/// Where a resized frame lies in a model's input, in the input's pixels. It may reach past the edges.
struct Placement
{
    TensorType tensor;
    int64_t left = 0;
    int64_t top = 0;
    ImageSize size;
};

/// Throws unless the options are valid and the input can take an image.
void checkImageInput(const ImageOptions& options, const TensorInfo& input);

/// Throws unless the frame is valid. Returns the bytes from its first pixel to the end of its last.
std::size_t checkedFrameBytes(const Frame& frame);

bool sizeFollowsFrame(const ImageOptions& options, const TensorInfo& input);

/// The size of the image in a tensor that is made for this input.
ImageSize imageSizeOf(const TensorInfo& input, const Shape& shape);

Placement placeFrame(const ImageOptions& options, const TensorInfo& input, const Frame& frame);

/// What the input kernel needs to know of one frame.
std::vector<int32_t> geometryOf(const Frame& frame, const Placement& placement);

/// Adds the nodes that make `tensor` from the frame and the geometry that the two numbered inputs hold.
ir::Value addImageInput(ir::Builder& builder, const ImageOptions& options, const TensorInfo& input,
                        const TensorType& tensor, int frameInput, int geometryInput);

} // namespace xmclrt::vision
