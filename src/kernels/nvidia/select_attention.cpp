#include "kernels/kernel_writer.hpp"
#include "kernels/selectors.hpp"
#include "kernels/spelling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace xmclrt::kernels {
namespace {

using namespace ir;

struct Tile
{
    int queryWarps;
    int keyWarps;
    int64_t blockKeys;

    int64_t countFor(const Job& job) const
    {
        const Shape& shape = job.outputShape();
        return elementCount({shape.begin(), shape.end() - 2}) * divideUp(*(shape.end() - 2), int64_t{16} * queryWarps);
    }

    /// For two blocks of keys and values, and later for what the warps that share queries hand over.
    int64_t scratchBytes(const Job& job) const
    {
        const Operand& keys = job.step.inputs[1];
        const int64_t valueDepth = roundUp(job.outputShape().back(), 16);
        const auto elementBytes = static_cast<int64_t>(byteSize(job.storageOf(keys).type.dtype));
        const int64_t rowBytes = (roundUp(keys.type.shape.back(), 16) + valueDepth) * elementBytes + 16;
        return std::max(2 * blockKeys * rowBytes,
                        keyWarps > 1 ? keyWarps * queryWarps * 64 * (std::min<int64_t>(valueDepth, 64) + 8) : 0);
    }
};

Launch describe(const Job& job, const Tile& tile)
{
    const std::vector<Operand>& inputs = job.step.inputs;
    const int rank = job.step.output.type.rank();
    const int rowAxis = rank - 2;
    KernelWriter writer(job, {orderWithInnermost(rank, rank - 1), 2, true});
    writer.operand("queries", inputs[0], inputs[0].addressing.strides);
    for (const auto& [name, stride, input] :
         {std::tuple("keys", "KEY_STRIDE", 1), std::tuple("values", "VALUE_STRIDE", 2)})
    {
        Strides strides = inputs[input].addressing.strides;
        writer.size(stride, std::exchange(strides[rowAxis], 0));
        writer.operand(name, inputs[input], strides);
    }
    writer.constant("HAS_BIAS", static_cast<int>(inputs.size() > 3));
    if (inputs.size() > 3)
        writer.operand("bias", inputs[3], inputs[3].addressing.strides);

    writer.size("QUERIES", job.outputShape()[rowAxis]);
    writer.size("KEYS", inputs[1].type.shape[rowAxis]);
    writer.constant("KEY_DEPTH", inputs[1].type.shape.back());
    writer.define("SCALE", literal(job.as<Attention>()->scale, DType::F32));
    writer.constant("BLOCK_KEYS", tile.blockKeys);
    writer.constant("KEY_WARPS", tile.keyWarps);
    return writer.finish({"nvidia/ptx.cl", "nvidia/products.cl", "nvidia/attention.cl"},
                         {tile.countFor(job), tile.queryWarps * tile.keyWarps * 32, tile.scratchBytes(job)});
}

} // namespace

Candidates selectTensorCoreAttention(const Job& job)
{
    if (job.as<Attention>() == nullptr)
        return {};
    std::vector<Tile> tiles{{4, 1, 32}, {4, 1, 16}, {2, 4, 64}, {4, 2, 32}};
    // Warps share their queries where there are too few to fill the device.
    if (job.target.pinsSizes && tiles[0].countFor(job) < job.target.device.computeUnits)
        std::rotate(tiles.begin(), tiles.begin() + 2, tiles.end());
    Candidates candidates;
    for (const Tile& tile : tiles)
        if (tile.scratchBytes(job) <= job.target.device.localMemoryBytes)
            candidates.push_back(
                {fmt::format("nvidia/attention {}x{}x{}", tile.queryWarps, tile.keyWarps, tile.blockKeys),
                 [=] { return describe(job, tile); }});
    return candidates;
}

} // namespace xmclrt::kernels
