#include "kernels/items.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace xmclrt::kernels {
namespace {

using namespace ir;

Launch finishForCpu(KernelWriter& writer, std::vector<std::string> templates, const Items& items)
{
    // Enough work in a tile to hide the cost of handing it to a thread.
    constexpr int64_t readsPerTile = 2048;
    const int64_t vectorsPerRow = divideUp(items.columns, writer.lanes());
    int64_t itemsPerTile = std::max<int64_t>(readsPerTile / std::max<int64_t>(items.cost, 1), 1);
    // In a chain that costs little, and it is worth more that each thread stays with its own part of an image.
    if (const Target& target = writer.target(); target.chainsSteps())
        itemsPerTile =
            std::min(itemsPerTile, std::max(items.rows / (4 * target.device.computeUnits), int64_t{1}) * vectorsPerRow);
    const int64_t tilesPerRow = divideUp(vectorsPerRow, itemsPerTile);
    const int64_t tileRows = std::max<int64_t>(itemsPerTile / vectorsPerRow, 1);
    writer.size("TILE_ROWS", tileRows);
    writer.size("TILES_PER_ROW", tilesPerRow);
    writer.constant("HAS_SHORT_VECTOR",
                    static_cast<int>(writer.target().pinsSizes && items.columns % writer.lanes() > 0 &&
                                     items.columns > writer.lanes()));
    templates.emplace_back("cpu/each_item.cl");
    return writer.finish(templates, {divideUp(items.rows, tileRows) * tilesPerRow, 1, 0, items.rows});
}

Launch finishForGpu(KernelWriter& writer, std::vector<std::string> templates, const Items& items)
{
    const int groupSize = std::max(
        groupSizeFor(writer.target().device, writer.target().chainsSteps() ? chainGroupSize : 128), items.teamSize);
    writer.constant("ROW_RUN", items.rowRun);
    writer.constant("VECTOR_RUN", items.vectorRun);
    const int64_t workItems =
        roundUp(items.rows, items.rowRun) * divideUp(items.columns, writer.lanes()) * items.teamSize;
    const auto vectorBytes =
        static_cast<int64_t>(std::max(byteSize(writer.resultType()), sizeof(float)) * writer.lanes());
    const int64_t scratchBytes = items.teamSize > 1 ? groupSize * vectorBytes : 0;
    templates.emplace_back("gpu/each_item.cl");
    return writer.finish(templates, {divideUp(workItems, groupSize), groupSize, scratchBytes});
}

} // namespace

int lanesFor(const Target& target, int64_t columns)
{
    // A GPU moves 16 bytes at a time.
    const int gpuLanes = target.storesHalves ? 8 : 4;
    int lanes = target.device.isCpu ? target.device.vectorWidth : gpuLanes;
    while (lanes / 2 >= columns)
        lanes /= 2;
    return lanes;
}

Matrix matrixInMemoryOrder(const Job& job)
{
    Matrix matrix{memoryOrder(job.outputShape(), job.step.output.addressing.strides)};
    if (!matrix.order.empty())
        matrix.lanes = lanesFor(job.target, job.outputShape()[matrix.columnAxis()]);
    matrix.hasFixedColumns = matrix.order.size() == 4 && matrix.columnAxis() == 1;
    return matrix;
}

int groupSizeFor(const DeviceTraits& device, int wanted)
{
    int size = 1;
    while (size * 2 <= std::min(wanted, device.maxGroupSize))
        size *= 2;
    return size;
}

Launch finishForItems(KernelWriter& writer, std::vector<std::string> templates, const Items& items)
{
    writer.size("ITEM_ROWS", items.rows);
    writer.define("ITEM_COLUMNS", items.columns == 1 ? "1" : "COLUMNS");
    writer.constant("TEAM_SIZE", items.teamSize);
    return (writer.target().device.isCpu ? finishForCpu : finishForGpu)(writer, std::move(templates), items);
}

Candidates wideAndScalar(const std::string& name, const Job& job, const Matrix& matrix,
                         Launch (*describe)(const Job&, const Matrix&))
{
    Candidates candidates;
    if (matrix.lanes > 1)
        candidates.push_back({fmt::format("{} x{}", name, matrix.lanes), [=] { return describe(job, matrix); }});
    Matrix scalar = matrix;
    scalar.lanes = 1;
    candidates.push_back({name, [=] { return describe(job, scalar); }});
    return candidates;
}

} // namespace xmclrt::kernels
