#include "kernels/cpu/registers.hpp"
#include "kernels/layer.hpp"
#include "kernels/selectors.hpp"

#include <fmt/core.h>

namespace xmclrt::kernels {

using namespace ir;

Candidates selectCpuMatMul(const Job& job)
{
    const DeviceTraits& device = job.target.device;
    if (!device.isCpu || job.as<MatMul>() == nullptr || layerOf(job) ||
        job.storageOf(job.step.inputs[0]).type.dtype != DType::F32)
        return {};
    const Shape& shape = job.outputShape();
    const int rank = job.step.output.type.rank();
    const int64_t rows = shape[rank - 2];
    const int64_t columnVectors = divideUp(shape.back(), device.vectorWidth);
    const int64_t vectors = job.target.pinsSizes ? vectorsInRowOfSums(device, columnVectors) : 2;
    const int64_t blockRows = std::min<int64_t>(mostRowsOfSums(device, vectors), 8);
    // The size of the scratch memory is part of the program, so it is the same for all depths.
    const int64_t scratchBytes = std::min<int64_t>(device.localMemoryBytes, 256 << 10);
    const auto panelBytes =
        job.step.inputs[0].type.shape.back() * vectors * device.vectorWidth * static_cast<int64_t>(sizeof(float));
    if (rows < 2 * blockRows || shape.back() * 2 <= device.vectorWidth || panelBytes > scratchBytes)
        return {};

    const auto describe = [=] {
        KernelWriter writer = startProductKernel(job, {orderWithInnermost(rank, rank - 1), device.vectorWidth});
        const int64_t panels = writer.rows() / rows * divideUp(columnVectors, vectors);
        const int64_t tileRows = roundUp(divideUp(rows, divideUp(int64_t{2} * device.computeUnits, panels)), blockRows);
        writer.constant("BLOCK_ROWS", blockRows);
        writer.constant("BLOCK_VECTORS", vectors);
        writer.size("TILE_ROWS", tileRows);
        return writer.finish({"cpu/matmul.cl"}, {panels * divideUp(rows, tileRows), 1, scratchBytes, writer.rows()});
    };
    return {{fmt::format("cpu/matmul {}x{}", blockRows, vectors * device.vectorWidth), describe}};
}

} // namespace xmclrt::kernels
