#include "xmclrt/tasks.hpp"

#include "device/tensor_layout.hpp"
#include "exec/signature.hpp"
#include "ir/addressing.hpp"
#include "ir/embedded_files.hpp"
#include "ir/fail.hpp"

#include <algorithm>

namespace xmclrt {
namespace {

/// Some rows of every item of a table, or of one.
std::vector<float> readRows(cl_command_queue queue, const DeviceTensor& table, int64_t firstItem, int64_t items,
                            int64_t rows)
{
    const Strides strides = stridesOf(table);
    const TensorType type{DType::F32, {items, rows, table.type.shape[2]}};
    std::vector<float> values(type.elements());
    copyTensor(queue, DeviceTensor{type, table.buffer, table.offset + firstItem * strides[0] * sizeof(float), strides},
               HostArray{type, values.data(), {}});
    return values;
}

} // namespace

std::vector<Detection> detectionsIn(const float* table, std::size_t columns)
{
    using namespace detection_table;
    std::vector<Detection> found(static_cast<std::size_t>(table[Count]));
    const float* row = table;
    for (Detection& detection : found)
    {
        row += columns;
        detection = {row[X],
                     row[Y],
                     row[Width],
                     row[Height],
                     row[Score],
                     static_cast<int>(row[ClassId]),
                     static_cast<int>(row[Anchor]),
                     {}};
        const float* point = row + FirstKeypoint;
        for (int index = 0; index < static_cast<int>(table[KeypointCount]); ++index, point += keypointColumns)
            detection.keypoints.push_back({point[0], point[1], point[2]});
    }
    return found;
}

std::vector<std::vector<Detection>> readDetections(cl_command_queue queue, const DeviceTensor& table)
{
    // Nearly always, one small read brings the counts and all the boxes.
    constexpr int64_t usualBoxes = 100;
    const Shape& shape = table.type.shape;
    const int64_t rows = std::min(1 + usualBoxes, shape[1]);
    const std::vector<float> starts = readRows(queue, table, 0, shape[0], rows);
    std::vector<std::vector<Detection>> items;
    for (int64_t item = 0; item < shape[0]; ++item)
    {
        const float* start = &starts[item * rows * shape[2]];
        const auto count = static_cast<int64_t>(start[detection_table::Count]);
        items.push_back(count < rows ? detectionsIn(start, shape[2])
                                     : detectionsIn(readRows(queue, table, item, 1, 1 + count).data(), shape[2]));
    }
    return items;
}

std::vector<std::vector<Classification>> readClasses(cl_command_queue queue, const DeviceTensor& table)
{
    const Shape& shape = table.type.shape;
    const std::vector<float> values = readRows(queue, table, 0, shape[0], shape[1]);
    std::vector<std::vector<Classification>> items(shape[0]);
    for (std::size_t row = 0; row < values.size() / 2; ++row)
        if (values[2 * row] >= 0)
            items[row / shape[1]].push_back({static_cast<int>(values[2 * row]), values[2 * row + 1]});
    return items;
}

MaskPainter::MaskPainter(const Graph& graph)
    : context_(graph.context()), task_(graph.options().task),
      input_(exec::declaredInputs(*graph.model(), graph.options()).at(0)),
      image_(graph.options().images.at(input_.name))
{
}

Program MaskPainter::program() const
{
    return Program::fromSource(context_, std::string(kernelFiles().at("vision/masks.cl")));
}

void MaskPainter::load() const
{
    const auto* detection = std::get_if<DetectionOptions>(&task_);
    if (std::holds_alternative<SegmentationOptions>(task_) || (detection != nullptr && detection->head.maskWeights))
        program();
}

DType MaskPainter::maskType(const TensorType& scores) const
{
    if (std::get<SegmentationOptions>(task_).probabilityOf)
        return DType::F32;
    return scores.shape[3] <= 1 << 8 ? DType::U8 : DType::U16;
}

void MaskPainter::paintClasses(cl_command_queue queue, const DeviceTensor& scores, const DeviceTensor& mask) const
{
    const DType dtype = maskType(scores.type);
    if (mask.type.dtype != dtype)
        fail(ErrorCode::InvalidArgument, "the mask must be {}, not {}", toString(dtype), toString(mask.type.dtype));
    paint(queue, dtype == DType::F32 ? "probability" : "class_ids_" + toString(dtype), {scores}, mask);
}

void MaskPainter::paintInstances(cl_command_queue queue, const DeviceTensor& table, const DeviceTensor& prototypes,
                                 const DeviceTensor& mask) const
{
    if (mask.type.dtype != DType::I32)
        fail(ErrorCode::InvalidArgument, "the mask must be int32, not {}", toString(mask.type.dtype));
    paint(queue, "instances", {table, prototypes}, mask);
}

void MaskPainter::paint(cl_command_queue queue, const std::string& kernel, std::vector<LaunchArgument> sources,
                        const DeviceTensor& mask) const
{
    const vision::ImageSize frame{mask.type.shape.at(1), mask.type.shape[0]};
    const auto [tensor, region] = vision::placeFrame(image_, input_, frame);
    const vision::ImageSize input = vision::imageSizeOf(input_, tensor.shape);
    const Shape maps = std::get<DeviceTensor>(sources.back()).type.shape;
    // From the frame back through the region to the input, and from there to the maps.
    const auto along = [](float step, float start, int64_t mapSize, int64_t inputSize) {
        const float ratio = static_cast<float>(mapSize) / static_cast<float>(inputSize);
        return std::pair(ratio / step, (0.5F - start / step) * ratio - 0.5F);
    };
    const auto [scaleX, shiftX] = along(region[0], region[2], maps[2], input.width);
    const auto [scaleY, shiftY] = along(region[4], region[5], maps[1], input.height);
    sources.insert(sources.end(), {mask, ValueArgument::of(std::array{scaleX, scaleY, shiftX, shiftY})});

    const std::lock_guard lock(mutex_);
    if (kernels_.count(kernel) == 0)
        kernels_.emplace(kernel, Kernel(program(), kernel));
    // With one size of group, a driver has nothing to compile for a new size of frame.
    const std::size_t groupSize = std::min<std::size_t>(64, context_->device().maxGroupSize);
    const auto columns = static_cast<std::size_t>(ir::roundUp(frame.width, static_cast<int64_t>(groupSize)));
    kernels_.at(kernel).enqueue(queue, {columns, static_cast<std::size_t>(frame.height)}, {groupSize, 1}, sources);
}

} // namespace xmclrt
