#include "vision/placement.hpp"

#include "ir/addressing.hpp"
#include "ir/fail.hpp"
#include "vision/frames.hpp"

#include <algorithm>
#include <cmath>

namespace xmclrt::vision {
namespace {

bool isChannelCount(int64_t size)
{
    return size == 1 || size == 3;
}

int heightAxisOf(const TensorInfo& input)
{
    return channelAxisOf(input) == 1 ? 2 : 1;
}

/// The input's shape with the options' size, one image, and three channels unless it says otherwise. Sizes that are
/// left to the frame are negative.
Shape requestedShape(const ImageOptions& options, const TensorInfo& input)
{
    Shape shape = input.hasShape ? input.type.shape : Shape(4, -1);
    const int channelAxis = channelAxisOf(input);
    const int heightAxis = heightAxisOf(input);
    shape[0] = 1;
    shape[channelAxis] = shape[channelAxis] < 0 ? 3 : shape[channelAxis];
    const auto choose = [](int64_t& size, int given, int fallback) {
        size = given > 0 ? given : size < 0 && fallback > 0 ? fallback : size;
    };
    choose(shape[heightAxis], options.height, options.defaultHeight);
    choose(shape[heightAxis + 1], options.width, options.defaultWidth);
    return shape;
}

ImageSize letterboxed(const ImageSize& frame, const ImageSize& bounds, bool roundsToNearest)
{
    const auto scaled = [&](int64_t side, int64_t to, int64_t from) {
        const double exact = static_cast<double>(side * to) / static_cast<double>(from);
        // A tie goes to the even number, as in Python's round().
        return std::max<int64_t>(roundsToNearest ? std::llrint(exact) : side * to / from, 1);
    };
    if (bounds.width * frame.height <= bounds.height * frame.width)
        return {bounds.width, scaled(frame.height, bounds.width, frame.width)};
    return {scaled(frame.width, bounds.height, frame.height), bounds.height};
}

ImageSize covering(const ImageSize& frame, const ImageSize& bounds, double cropFraction)
{
    const double ratio =
        std::max(static_cast<double>(bounds.width) / frame.width, static_cast<double>(bounds.height) / frame.height) /
        cropFraction;
    if (std::max(frame.width, frame.height) * ratio > 1 << 24)
        fail(ErrorCode::InvalidArgument, "a {}x{} frame is too narrow for this centre crop", frame.width, frame.height);
    return {std::llround(frame.width * ratio), std::llround(frame.height * ratio)};
}

/// For a frame that is resized to `size`, with its corner at this place in the input.
Region regionOf(const ImageSize& frame, const ImageSize& size, int64_t left, int64_t top)
{
    const auto width = static_cast<float>(frame.width);
    const auto height = static_cast<float>(frame.height);
    const double stepX = width / static_cast<double>(size.width);
    const double stepY = height / static_cast<double>(size.height);
    const auto start = [](double step, int64_t corner) {
        return static_cast<float>((0.5 - static_cast<double>(corner)) * step - 0.5);
    };
    return {static_cast<float>(stepX),
            0,
            start(stepX, left),
            0,
            static_cast<float>(stepY),
            start(stepY, top),
            0,
            0,
            0,
            0,
            width,
            height};
}

} // namespace

int channelAxisOf(const TensorInfo& input)
{
    return input.hasShape && !isChannelCount(input.type.shape[1]) && isChannelCount(input.type.shape[3]) ? 3 : 1;
}

void checkImageInput(const ImageOptions& options, const TensorInfo& input)
{
    const Shape& shape = input.type.shape;
    if (input.hasShape &&
        (shape.size() != 4 || shape[0] > 1 || !isChannelCount(requestedShape(options, input)[channelAxisOf(input)]) ||
         std::count(shape.begin(), shape.end(), 0) > 0))
        fail(ErrorCode::InvalidArgument,
             "input '{}' has the shape {}, but an image needs 1xCxHxW or 1xHxWxC with 1 or 3 channels; pass a tensor "
             "instead",
             input.name, toString(shape));
    const auto [least, most] =
        std::minmax({options.width, options.height, options.defaultWidth, options.defaultHeight});
    if (least < 0 || options.sizeMultiple < 1 || std::max(most, options.sizeMultiple) > maxSide)
        fail(ErrorCode::InvalidArgument, "an image's size must be from 0 to {0}, and its multiple from 1 to {0}",
             maxSide);
    if (!(options.cropFraction > 0 && options.cropFraction <= 1))
        fail(ErrorCode::InvalidArgument, "the crop fraction must be above 0 and at most 1, not {}",
             options.cropFraction);
    if (!(options.padValue >= 0 && options.padValue <= 255))
        fail(ErrorCode::InvalidArgument, "the padding must be a grey level from 0 to 255, not {}", options.padValue);
}

bool sizeFollowsFrame(const ImageOptions& options, const TensorInfo& input)
{
    const ImageSize size = imageSizeOf(input, requestedShape(options, input));
    return size.width < 0 || size.height < 0;
}

ImageSize imageSizeOf(const TensorInfo& input, const Shape& shape)
{
    return {shape[heightAxisOf(input) + 1], shape[heightAxisOf(input)]};
}

Placement placeFrame(const ImageOptions& options, const TensorInfo& input, const ImageSize& frame)
{
    TensorType tensor{input.type.dtype, requestedShape(options, input)};
    const ImageSize requested = imageSizeOf(input, tensor.shape);
    const ImageSize bounds{requested.width < 0 ? ir::roundUp(frame.width, options.sizeMultiple) : requested.width,
                           requested.height < 0 ? ir::roundUp(frame.height, options.sizeMultiple) : requested.height};
    const int heightAxis = heightAxisOf(input);
    tensor.shape[heightAxis] = bounds.height;
    tensor.shape[heightAxis + 1] = bounds.width;

    ImageSize size = bounds;
    if (options.fit == ImageFit::CenterCrop)
        size = covering(frame, bounds, options.cropFraction);
    else if (options.fit == ImageFit::Letterbox)
        size =
            requested.width < 0 && requested.height < 0 ? frame : letterboxed(frame, bounds, options.roundsToNearest);
    if (options.fit == ImageFit::Letterbox && !options.isCentered)
        return {tensor, regionOf(frame, size, 0, 0)};
    return {tensor, regionOf(frame, size, (bounds.width - size.width) / 2, (bounds.height - size.height) / 2)};
}

} // namespace xmclrt::vision
