#include "vision/image_input.hpp"

#include "ir/fail.hpp"

#include <algorithm>
#include <cmath>

namespace xmclrt::vision {
namespace {

using namespace ir;

constexpr int64_t regionSize = std::tuple_size_v<Region>;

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

Value addCropRegions(Builder& builder, const ImageOptions& options, const ImageSize& size, const CropStyle& style,
                     Value table, Value layout)
{
    std::vector<double> numbers{style.scale, options.cropFraction};
    numbers.insert(numbers.end(), style.target.begin(), style.target.end());
    Opaque regions;
    regions.sources = {"vision/region.cl", "vision/crop_regions.cl"};
    regions.inputNames = {"table", "layout", "numbers"};
    regions.constants = {{"KIND", static_cast<int>(style.kind)},
                         {"FIT", static_cast<int>(options.fit)},
                         {"IS_CENTERED", options.isCentered},
                         {"POINTS", static_cast<int64_t>(style.target.size() / 2)},
                         {"POINT_COLUMNS", style.pointColumns},
                         {"WIDTH", size.width},
                         {"HEIGHT", size.height}};
    regions.takesItems = true;
    const Value constants =
        builder.constant(HostTensor::fromReals({DType::F32, {static_cast<int64_t>(numbers.size())}}, numbers));
    return builder.add(std::move(regions), {table, layout, constants},
                       {DType::F32, {builder.shapeOf(table)[0], regionSize}});
}

ImageValues addStagedFrames(Builder& builder, const TensorInfo& input, const TensorType& tensor, const FrameKind& kind,
                            int firstPart)
{
    const int64_t items = tensor.shape[0];
    const int channelAxis = channelAxisOf(input);
    const ImageSize size = imageSizeOf(input, tensor.shape);
    Value slots = builder.input({firstPart + FirstComponent, {}},
                                {kind.depth, {kind.slots, size.height, size.width, tensor.shape[channelAxis]}});
    if (channelAxis == 1)
        slots = builder.transpose(slots, {0, 3, 1, 2});
    const Value indices = builder.input({firstPart + SecondComponent, {}}, {DType::I32, {items}});
    return {builder.cast(builder.gather(slots, indices, 0), tensor.dtype),
            builder.input({firstPart + RegionPart, {}}, {DType::F32, {items, regionSize}})};
}

} // namespace

std::vector<ImagePart> FrameKind::batchedParts() const
{
    if (slots > 0)
        return {SecondComponent, RegionPart};
    return crops ? std::vector{RegionPart} : std::vector<ImagePart>();
}

int64_t cropColumns(const CropStyle& style)
{
    if (!(style.scale > 0 && std::isfinite(style.scale)))
        fail(ErrorCode::InvalidArgument, "the scale of crops must be positive, not {}", style.scale);
    switch (style.kind)
    {
    case CropStyle::Kind::Boxes: return 4;
    case CropStyle::Kind::TurnedBoxes: return 5;
    case CropStyle::Kind::Transforms: return 6;
    case CropStyle::Kind::Keypoints: break;
    }
    if (style.target.size() < 4 || style.target.size() % 2 != 0 || style.pointColumns < 2)
        fail(ErrorCode::InvalidArgument, "aligning crops takes at least two points");
    return static_cast<int64_t>(style.target.size() / 2 - 1) * style.pointColumns + 2;
}

ImageValues addImageInput(Builder& builder, const ImageOptions& options, const TensorInfo& input,
                          const TensorType& tensor, const FrameKind& kind, int firstPart)
{
    if (kind.slots > 0)
        return addStagedFrames(builder, input, tensor, kind, firstPart);

    // The frame's size and format are arguments, so that one plan serves many kinds of frame.
    std::vector<Value> parts;
    for (const ImagePart component : {FirstComponent, SecondComponent, ThirdComponent})
        parts.push_back(builder.input({firstPart + component, {}}, {kind.depth, {}}));
    const Value layout = parts.emplace_back(builder.input({firstPart + LayoutPart, {}, true}, {DType::I32, {16}}));
    parts.push_back(builder.input({firstPart + ColourPart, {}, true}, {DType::F32, {8}}));
    const ImageSize size = imageSizeOf(input, tensor.shape);
    const Value regions = parts.emplace_back(
        kind.crops ? addCropRegions(builder, options, size, *kind.crops,
                                    builder.input({firstPart + RegionPart, kind.cropStrides},
                                                  {DType::F32, {tensor.shape[0], cropColumns(*kind.crops)}}),
                                    layout)
                   : builder.input({firstPart + RegionPart, {}, true}, {DType::F32, {1, regionSize}}));

    Opaque sampler;
    sampler.sources = {"vision/region.cl", "vision/sample_image.cl"};
    sampler.schedule = Opaque::Schedule::EachPixel;
    sampler.inputNames = {"first", "second", "third", "layout", "colour", "regions"};
    sampler.constants = {{"DEPTH_BYTES", static_cast<int64_t>(byteSize(kind.depth))},
                         {"IS_YUV", kind.isYuv},
                         {"IS_CROPPED", kind.crops.has_value()},
                         {"IS_WARPED", kind.crops && kind.crops->kind != CropStyle::Kind::Boxes},
                         {"SAMPLING", static_cast<int>(options.sampling)},
                         {"SWAP_RED_BLUE", options.swapRedBlue},
                         {"PAD_LEVEL", std::lround(options.padValue)}};
    sampler.sizes = {{"WIDTH", size.width}, {"HEIGHT", size.height}};
    sampler.channelAxis = channelAxisOf(input);
    sampler.takesItems = true;
    Value image = builder.add(std::move(sampler), std::move(parts), {DType::F32, tensor.shape});
    image = applyToChannels(builder, Op::Sub, image, channelAxisOf(input), options.mean, 0);
    image = applyToChannels(builder, Op::Mul, image, channelAxisOf(input), options.scale, 1);
    if (!isFloat(tensor.dtype))
        image = builder.elementwise(Op::Round, {image});
    return {builder.cast(image, tensor.dtype), regions};
}

Value transformsOf(Builder& builder, Value regions)
{
    return builder.reshape(builder.slice(regions, 1, 0, 6), {builder.shapeOf(regions)[0], 2, 3});
}

Value channelsLast(Builder& builder, const TensorInfo& input, Value image)
{
    return channelAxisOf(input) == 1 ? builder.transpose(image, {0, 2, 3, 1}) : image;
}

Value addImageOutput(Builder& builder, const ImageOutput& options, const std::string& name, Value value)
{
    const TensorInfo output{name, builder.typeOf(value)};
    const Shape& shape = output.type.shape;
    if (shape.size() != 4 || (shape[channelAxisOf(output)] != 1 && shape[channelAxisOf(output)] != 3))
        fail(ErrorCode::InvalidArgument,
             "output '{}' has the shape {}, but an image needs NxCxHxW or NxHxWxC with 1 or 3 channels", name,
             toString(shape));
    builder.setName(name);
    Value levels = builder.withScalar(Op::Mul, builder.cast(value, DType::F32), options.scale);
    levels = builder.elementwise(Op::Round, {builder.withScalar(Op::Add, levels, options.offset)});
    // A cast to an integer saturates on the device, but need not where a constant is folded.
    levels = builder.withScalar(Op::Min, builder.withScalar(Op::Max, levels, 0), 255);
    const Value image = channelsLast(builder, output, builder.cast(levels, DType::U8));
    const int64_t channels = builder.shapeOf(image)[3];
    return options.swapRedBlue ? builder.slice(image, 3, channels - 1, channels, -1) : image;
}

} // namespace xmclrt::vision
