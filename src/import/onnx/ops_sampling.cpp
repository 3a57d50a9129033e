// Operators that read an image between its pixels, or put the contents of windows back into one.
#include "import/formulas.hpp"
#include "import/onnx/kernel_shape.hpp"
#include "import/onnx/operators.hpp"
#include "import/onnx/window.hpp"
#include "import/operands.hpp"
#include "import/positions.hpp"

#include <algorithm>

namespace xmclrt::import::onnx {
namespace {

/// The values are the numbers of taps along each axis.
enum class Interpolation
{
    Nearest = 1,
    Linear = 2,
    Cubic = 4
};

/// What lies outside an image. The values are those of sampling/interpolate.cl.
enum class Outside
{
    Zeros,
    Border,
    MirrorAtPixelCentre,
    MirrorAtEdge
};

Shape spatialShape(const Shape& shape)
{
    return {shape.begin() + firstSpatialAxis, shape.end()};
}

Shape imageShape(int64_t batch, int64_t channels, Shape spatial)
{
    spatial.insert(spatial.begin(), {batch, channels});
    return spatial;
}

void requireShape(std::string_view name, const Expr& x, const Shape& shape)
{
    if (x.shape() != shape)
        fail(ErrorCode::BadModel, "'{}' must have shape {}, not {}", name, toString(shape), toString(x.shape()));
}

void requireTwoOrThreeAxes(int spatialAxes)
{
    if (spatialAxes != 2 && spatialAxes != 3)
        fail(ErrorCode::Unsupported, "sampling along {} axes is not supported, only along 2 or 3", spatialAxes);
}

/// How many places a window takes along an axis of this size.
int64_t windowCount(const ir::WindowAxis& window, int64_t size)
{
    const int64_t room = size + window.padBefore + window.padAfter - window.span();
    if (room < 0)
        fail(ErrorCode::BadModel, "a window that spans {} does not fit an axis of {}", window.span(), size);
    return room / window.stride + 1;
}

/// A kernel whose template, still to be named, reads its first input through sampling/interpolate.cl.
ir::Opaque interpolatingKernel(const Expr& image, Interpolation interpolation, Outside outside)
{
    const Shape sizes = spatialShape(image.shape());
    if (elementCount(sizes) == 0)
        fail(ErrorCode::BadModel, "there is nothing to sample in a tensor of shape {}", toString(image.shape()));
    ir::Opaque kernel;
    kernel.sources = {"sampling/interpolate.cl"};
    kernel.schedule = ir::Opaque::Schedule::EachPixel;
    kernel.channelAxis = 1;
    kernel.constants = {{"AXES", static_cast<int64_t>(sizes.size())},
                        {"TAPS", static_cast<int>(interpolation)},
                        {"OUTSIDE", static_cast<int>(outside)}};
    kernel.sizes = {{"WIDTH", sizes.back()}, {"HEIGHT", sizes[sizes.size() - 2]}};
    if (sizes.size() == 3)
        kernel.sizes["DEPTH"] = sizes[0];
    return kernel;
}

/// Takes [batch, points, axes] coordinates in pixels, x first. Gives [batch, channels, points].
/// The coordinates keep full precision only if no view or reshape follows the arithmetic that makes them.
Expr samplePoints(const Expr& image, const Expr& points, Interpolation interpolation, Outside outside)
{
    ir::Opaque kernel = interpolatingKernel(image, interpolation, outside);
    kernel.sources.emplace_back("sampling/points.cl");
    kernel.inputNames = {"image", "points"};
    kernel.sizes["POINTS"] = points.shape()[1];
    const Expr reals = isFloat(image.dtype()) ? image : image.cast(DType::F32);
    const TensorType type{reals.dtype(), {image.shape()[0], image.shape()[1], points.shape()[1]}};
    return image.sibling(image.builder().add(kernel, {reals.value(), points.value()}, type)).cast(image.dtype());
}

Outputs gridSample(Node& node)
{
    const Expr x = node.input(0);
    const Expr grid = node.input(1);
    requireRankAtLeast(x, firstSpatialAxis);
    const int axes = x.rank() - firstSpatialAxis;
    requireTwoOrThreeAxes(axes);
    requireRank(grid, x.rank());
    const int64_t batch = x.shape()[0];
    if (grid.shape().front() != batch || grid.shape().back() != axes)
        fail(ErrorCode::BadModel, "a grid of shape {} does not go with an input of shape {}", toString(grid.shape()),
             toString(x.shape()));

    const auto interpolation = node.choice<Interpolation>("mode", {{"linear", Interpolation::Linear},
                                                                   {"bilinear", Interpolation::Linear},
                                                                   {"nearest", Interpolation::Nearest},
                                                                   {"cubic", Interpolation::Cubic},
                                                                   {"bicubic", Interpolation::Cubic}});
    const bool alignsCorners = node.flag("align_corners");
    const auto outside = node.choice<Outside>(
        "padding_mode", {{"zeros", Outside::Zeros},
                         {"border", Outside::Border},
                         {"reflection", alignsCorners ? Outside::MirrorAtPixelCentre : Outside::MirrorAtEdge}});

    const DType dtype = atLeastSingle(grid.dtype());
    const Expr sizes =
        integerConstant(node.builder(), {axes}, {x.shape().rbegin(), x.shape().rbegin() + axes}).cast(dtype);
    const Shape spatial(grid.shape().begin() + 1, grid.shape().end() - 1);
    const Expr centre = (sizes - 1) / 2;
    const Expr reach = alignsCorners ? centre : sizes / 2;
    const Expr points = grid.reshape({batch, elementCount(spatial), axes}).cast(dtype) * reach + centre;
    return samplePoints(x, points, interpolation, outside).reshape(imageShape(batch, x.shape()[1], spatial));
}

Outputs affineGrid(Node& node)
{
    const Integers size = node.integerInput(1);
    const int axes = static_cast<int>(size.size()) - firstSpatialAxis;
    requireTwoOrThreeAxes(axes);
    requireExtents("size", size, 0);
    const Expr theta = node.input(0);
    requireShape("theta", theta, {size[0], axes, axes + 1});
    const bool alignsCorners = node.flag("align_corners");

    const DType dtype = atLeastSingle(theta.dtype());
    Shape columnShape(size.size(), 1);
    columnShape.front() = size[0];
    columnShape.back() = axes;
    const auto column = [&](int index) { return theta.slice(2, index, 1).cast(dtype).reshape(columnShape); };
    Expr grid = column(axes);
    for (int index = 0; index < axes; ++index)
    {
        const int64_t length = size.rbegin()[index];
        const Expr pixels = positionsUpTo(node.builder(), length, index + 1).cast(dtype);
        const Expr fractions = alignsCorners ? pixels / static_cast<double>(std::max<int64_t>(length - 1, 1))
                                             : (pixels + 0.5) / static_cast<double>(length);
        grid = grid + column(index) * (fractions * 2 - 1);
    }
    return grid.cast(theta.dtype());
}

Outputs roiAlign(Node& node)
{
    const Expr x = node.input(0);
    const Expr regions = node.input(1);
    const Expr owners = node.input(2);
    requireRank(x, 4);
    requireRank(owners, 1);
    requireShape("rois", regions, {owners.shape()[0], 4});
    requirePositions(owners, 0, x.shape()[0] - 1);
    if (!isFloat(x.dtype()) || (x.shape()[0] == 0 && owners.shape()[0] > 0))
        fail(ErrorCode::BadModel, "regions cannot be taken from {} {}", toString(x.dtype()), toString(x.shape()));
    const Shape bins{node.integer("output_height", 1), node.integer("output_width", 1)};
    requireExtents("output_height and output_width", bins, 1);
    const int64_t samplingRatio = node.integer("sampling_ratio", 0);
    requireExtents("sampling_ratio", {samplingRatio}, 0);
    // The attribute is from opset 16, but older exports have it too.
    const std::pair shifted{"half_pixel", true}, unshifted{"output_half_pixel", false};
    const bool isShifted = node.choice<bool>("coordinate_transformation_mode",
                                             {node.opset() < 16 ? unshifted : shifted, shifted, unshifted});

    ir::Opaque kernel = interpolatingKernel(x, Interpolation::Linear, Outside::Border);
    kernel.sources.emplace_back("sampling/regions.cl");
    kernel.inputNames = {"image", "regions", "owners"};
    kernel.constants.insert({{"KEEPS_LARGEST", node.choice<bool>("mode", {{"avg", false}, {"max", true}})},
                             {"SPANS_A_PIXEL", !isShifted},
                             {"SAMPLING_RATIO", samplingRatio},
                             {"BINS_DOWN", bins[0]},
                             {"BINS_ACROSS", bins[1]}});
    kernel.sizes["BATCH"] = x.shape()[0];
    const Expr corners =
        regions.cast(atLeastSingle(x.dtype())) * node.real("spatial_scale", 1) - (isShifted ? 0.5 : 0.0);
    return node.expr(node.builder().add(kernel, {x.value(), corners.value(), owners.value()},
                                        {x.dtype(), imageShape(owners.shape()[0], x.shape()[1], bins)}));
}

/// The coordinates that a window reads before they are shifted, as [taps * places, axes] with x first.
Expr regularPoints(ir::Builder& builder, const ir::Window& window, const Shape& places)
{
    const int axes = static_cast<int>(window.size());
    Expr points = filledWith(builder, {}, 0);
    int64_t taps = 1;
    for (int axis = 0; axis < axes; ++axis)
    {
        const ir::WindowAxis& along = window[axis];
        const Expr coordinate =
            positionsUpTo(builder, along.size, 2 * axes - axis) * static_cast<double>(along.dilation) +
            positionsUpTo(builder, places[axis], axes - axis) * static_cast<double>(along.stride) -
            static_cast<double>(along.padBefore);
        const Expr isThisAxis = positionsUpTo(builder, axes).apply(ir::Op::Equal, axes - 1 - axis);
        points = select(isThisAxis, coordinate, points);
        taps *= along.size;
    }
    return points.reshape({elementCount({taps, elementCount(places)}), axes});
}

Outputs deformableConvolution(Node& node)
{
    const Expr x = node.input(0);
    const Expr weights = node.input(1);
    const Integers kernel = readKernelShape(node, x, weights);
    const int axes = x.rank() - firstSpatialAxis;
    requireTwoOrThreeAxes(axes);
    const ir::Window window = readWindow(node, x, kernel);
    const int64_t batch = x.shape()[0], channels = x.shape()[1], taps = elementCount(kernel);
    const int64_t offsetGroups = node.integer("offset_group", 1);
    if (offsetGroups < 1 || offsetGroups > channels || channels % offsetGroups != 0)
        fail(ErrorCode::BadModel, "{} channels do not make {} offset groups", channels, offsetGroups);
    Shape spatial;
    for (int axis = 0; axis < axes; ++axis)
        spatial.push_back(windowCount(window[axis], x.shape()[firstSpatialAxis + axis]));
    const int64_t images = batch * offsetGroups, places = elementCount(spatial);

    const Expr offsets = node.input(2);
    requireShape("offset", offsets, imageShape(batch, elementCount({offsetGroups, taps, axes}), spatial));
    const Expr shifts =
        offsets.reshape({images, taps, axes, places}).transpose({0, 1, 3, 2}).slice(3, axes - 1, axes, -1);
    const DType dtype = atLeastSingle(x.dtype());
    const Expr points = shifts.reshape({images, taps * places, axes}).cast(dtype) +
                        regularPoints(node.builder(), window, spatial).cast(dtype);
    Expr samples = samplePoints(x.reshape(imageShape(images, channels / offsetGroups, spatialShape(x.shape()))), points,
                                Interpolation::Linear, Outside::Zeros);
    if (const std::optional<Expr> mask = node.findInput(4))
    {
        requireShape("mask", *mask, imageShape(batch, offsetGroups * taps, spatial));
        samples = samples * mask->reshape({images, 1, taps * places});
    }

    // With a row for each tap, what remains is an ordinary convolution whose window is one whole column.
    const int64_t filters = weights.shape()[0];
    const Expr sums = samples.reshape({batch, channels, taps, places})
                          .convolve(weights.reshape({filters, weights.shape()[1], taps, 1}),
                                    {{{taps}, {1}}, node.integer("group", 1)});
    const std::optional<Expr> bias = node.findInput(3);
    return (bias ? sums + perChannel(*bias, sums) : sums).reshape(imageShape(batch, filters, spatial));
}

/// For each pixel along an axis, the elements of a flattened [taps, places] array that fall on it.
ir::Resample::Axis overlapsAlong(int axis, const ir::WindowAxis& window, int64_t size)
{
    const int64_t places = windowCount(window, size);
    std::vector<std::vector<int32_t>> sources(size);
    std::size_t most = 1;
    for (int64_t element = 0; element < window.size * places; ++element)
    {
        const int64_t pixel = element / places * window.dilation + element % places * window.stride - window.padBefore;
        if (pixel < 0 || pixel >= size)
            continue;
        sources[pixel].push_back(static_cast<int32_t>(element));
        most = std::max(most, sources[pixel].size());
    }
    ir::Resample::Axis sum{axis, static_cast<int>(most), {}, std::vector<float>(size * most, 1)};
    for (std::vector<int32_t>& positions : sources)
    {
        positions.resize(most, -1);
        sum.positions.insert(sum.positions.end(), positions.begin(), positions.end());
    }
    return sum;
}

Outputs columnsToImage(Node& node)
{
    const Expr x = node.input(0);
    requireRank(x, 3);
    const Shape spatial = node.integerInput(1);
    requireExtents("image_shape", spatial, 1);
    const Shape block = node.integerInput(2);
    const ir::Window window = readWindow(node, filledWith(node.builder(), imageShape(1, 1, spatial), 0), block);
    const int axes = static_cast<int>(window.size());
    Shape places;
    for (int axis = 0; axis < axes; ++axis)
        places.push_back(windowCount(window[axis], spatial[axis]));
    const int64_t batch = x.shape()[0], channels = x.shape()[1] / elementCount(block);
    requireShape("input", x, {batch, channels * elementCount(block), elementCount(places)});

    // With the taps and the places of each axis side by side, the sum is separable.
    Shape apart = imageShape(batch, channels, block);
    Shape paired{batch, channels};
    std::vector<int> order{0, 1};
    ir::Resample sum;
    for (int axis = 0; axis < axes; ++axis)
    {
        apart.push_back(places[axis]);
        paired.push_back(block[axis] * places[axis]);
        order.insert(order.end(), {firstSpatialAxis + axis, firstSpatialAxis + axes + axis});
        sum.axes.push_back(overlapsAlong(firstSpatialAxis + axis, window[axis], spatial[axis]));
    }
    const Expr reals = isFloat(x.dtype()) ? x : x.cast(DType::F64);
    const Expr columns = reals.reshape(apart).transpose(order).reshape(paired);
    return columns.resample(sum).cast(x.dtype());
}

Outputs maxUnpool(Node& node)
{
    const Expr x = node.input(0);
    const Expr indices = node.input(1);
    requireRankAtLeast(x, firstSpatialAxis + 1);
    requireShape("I", indices, x.shape());
    Shape shape{x.shape()[0], x.shape()[1]};
    for (const ir::WindowAxis& axis : readWindow(node, x, node.attribute<Integers>("kernel_shape")))
        shape.push_back((x.shape()[shape.size()] - 1) * axis.stride + axis.span() - axis.padBefore - axis.padAfter);
    shape = node.findIntegerInput(2).value_or(shape);
    requireCount("output_shape", shape.size(), x.rank());
    requireExtents("output_shape", shape, 0);

    const Shape flat{elementCount(x.shape())};
    return filledWith(node.builder(), {elementCount(shape)}, 0, x.dtype())
        .scatter(indices.reshape(flat), x.reshape(flat), {})
        .reshape(shape);
}

} // namespace

OperatorTable samplingOperators()
{
    return {
        {"AffineGrid", {20, affineGrid}},
        {"Col2Im", {18, columnsToImage}},
        {"DeformConv", {19, deformableConvolution}},
        {"GridSample", {16, gridSample}},
        {"MaxUnpool", {9, maxUnpool}},
        {"RoiAlign", {10, roiAlign}},
        {"com.microsoft.GridSample", {1, gridSample}},
    };
}

} // namespace xmclrt::import::onnx
