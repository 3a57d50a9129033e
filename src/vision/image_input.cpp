#include "vision/image_input.hpp"

#include "ir/addressing.hpp"
#include "ir/fail.hpp"

#include <algorithm>
#include <cmath>

namespace xmclrt::vision {
namespace {

using namespace ir;

/// Up to here, single precision places a sample well within a hundredth of a pixel.
constexpr int maxSide = 1 << 15;

bool isChannelCount(int64_t size)
{
    return size == 1 || size == 3;
}

int channelAxisOf(const TensorInfo& input)
{
    return input.hasShape && !isChannelCount(input.type.shape[1]) && isChannelCount(input.type.shape[3]) ? 3 : 1;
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
    shape[heightAxis] = options.height > 0 ? options.height : shape[heightAxis];
    shape[heightAxis + 1] = options.width > 0 ? options.width : shape[heightAxis + 1];
    return shape;
}

ImageSize letterboxed(const Frame& frame, const ImageSize& bounds)
{
    if (bounds.width * frame.height <= bounds.height * frame.width)
        return {bounds.width, std::max<int64_t>(frame.height * bounds.width / frame.width, 1)};
    return {std::max<int64_t>(frame.width * bounds.height / frame.height, 1), bounds.height};
}

ImageSize covering(const Frame& frame, const ImageSize& bounds, double cropFraction)
{
    const double ratio =
        std::max(static_cast<double>(bounds.width) / frame.width, static_cast<double>(bounds.height) / frame.height) /
        cropFraction;
    if (std::max(frame.width, frame.height) * ratio > 1 << 24)
        fail(ErrorCode::InvalidArgument, "a {}x{} frame is too narrow for this centre crop", frame.width, frame.height);
    return {std::llround(frame.width * ratio), std::llround(frame.height * ratio)};
}

Value applyToChannels(Builder& builder, Op op, Value image, int channelAxis, const std::array<double, 3>& operands,
                      double neutral)
{
    const Shape& shape = builder.shapeOf(image);
    Shape perChannel(shape.size(), 1);
    const int64_t channels = perChannel[channelAxis] = shape[channelAxis];
    const std::vector<double> values(operands.begin(), operands.begin() + channels);
    if (std::count(values.begin(), values.end(), neutral) == channels)
        return image;
    return builder.elementwise(op, {image, builder.constant(HostTensor::fromReals({DType::F32, perChannel}, values))});
}

} // namespace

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
    if (std::min(options.width, options.height) < 0 || options.sizeMultiple < 1 ||
        std::max({options.width, options.height, options.sizeMultiple}) > maxSide)
        fail(ErrorCode::InvalidArgument, "an image's size must be from 0 to {0}, and its multiple from 1 to {0}",
             maxSide);
    if (!(options.cropFraction > 0 && options.cropFraction <= 1))
        fail(ErrorCode::InvalidArgument, "the crop fraction must be above 0 and at most 1, not {}",
             options.cropFraction);
    if (!(options.padValue >= 0 && options.padValue <= 255))
        fail(ErrorCode::InvalidArgument, "the padding must be a grey level from 0 to 255, not {}", options.padValue);
}

std::size_t checkedFrameBytes(const Frame& frame)
{
    if (std::min(frame.width, frame.height) < 1 || std::max(frame.width, frame.height) > maxSide)
        fail(ErrorCode::InvalidArgument, "a frame's sides must be from 1 to {}, not {}x{}", maxSide, frame.width,
             frame.height);
    if (!isChannelCount(frame.channels) && frame.channels != 4)
        fail(ErrorCode::InvalidArgument, "a frame must be grey, BGR or BGRA, but this one has {} channels",
             frame.channels);
    const std::size_t rowBytes = static_cast<std::size_t>(frame.width) * frame.channels;
    if (frame.pitch < rowBytes || frame.pitch > static_cast<std::size_t>(INT32_MAX / frame.height))
        fail(ErrorCode::InvalidArgument,
             "a frame's pitch must cover its rows of {} bytes and keep it under 2 GiB, but is {}", rowBytes,
             frame.pitch);
    return (frame.height - 1) * frame.pitch + rowBytes;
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

Placement placeFrame(const ImageOptions& options, const TensorInfo& input, const Frame& frame)
{
    TensorType tensor{input.type.dtype, requestedShape(options, input)};
    const ImageSize requested = imageSizeOf(input, tensor.shape);
    const ImageSize bounds{requested.width < 0 ? roundUp(frame.width, options.sizeMultiple) : requested.width,
                           requested.height < 0 ? roundUp(frame.height, options.sizeMultiple) : requested.height};
    const int heightAxis = heightAxisOf(input);
    tensor.shape[heightAxis] = bounds.height;
    tensor.shape[heightAxis + 1] = bounds.width;

    if (options.fit == ImageFit::Stretch)
        return {tensor, 0, 0, bounds};
    if (options.fit == ImageFit::Letterbox)
        return {tensor, 0, 0,
                requested.width < 0 && requested.height < 0 ? ImageSize{frame.width, frame.height}
                                                            : letterboxed(frame, bounds)};
    const ImageSize size = covering(frame, bounds, options.cropFraction);
    return {tensor, (bounds.width - size.width) / 2, (bounds.height - size.height) / 2, size};
}

std::vector<int32_t> geometryOf(const Frame& frame, const Placement& placement)
{
    const auto narrow = [](auto value) { return static_cast<int32_t>(value); };
    return {frame.width,
            frame.height,
            narrow(placement.size.width),
            narrow(placement.size.height),
            narrow(placement.left),
            narrow(placement.top),
            frame.channels,
            narrow(frame.pitch)};
}

Value addImageInput(Builder& builder, const ImageOptions& options, const TensorInfo& input, const TensorType& tensor,
                    int frameInput, int geometryInput)
{
    // The frame's size is in its geometry, so that one plan serves frames of every size.
    const Value frame = builder.input({frameInput, {}}, {DType::U8, {}});
    const Value geometry = builder.input({geometryInput, {}, true}, {DType::I32, {8}});

    Opaque sampler;
    sampler.sources = {"vision/sample_image.cl"};
    sampler.schedule = Opaque::Schedule::EachPixel;
    sampler.inputNames = {"frame", "geometry"};
    sampler.constants = {{"SWAP_RED_BLUE", options.swapRedBlue}, {"PAD_LEVEL", std::lround(options.padValue)}};
    sampler.sizes = {{"WIDTH", imageSizeOf(input, tensor.shape).width}};
    sampler.channelAxis = channelAxisOf(input);
    Value image = builder.add(std::move(sampler), {frame, geometry}, {DType::F32, tensor.shape});
    image = applyToChannels(builder, Op::Sub, image, channelAxisOf(input), options.mean, 0);
    image = applyToChannels(builder, Op::Mul, image, channelAxisOf(input), options.scale, 1);
    return builder.cast(image, tensor.dtype);
}

} // namespace xmclrt::vision
