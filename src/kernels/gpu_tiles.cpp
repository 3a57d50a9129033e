#include "kernels/gpu_tiles.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace xmclrt::kernels {

using ir::divideUp;
using ir::roundUp;

int64_t TileShape::countFor(const Layer& layer) const
{
    return divideUp(layer.pixels, pixels) * layer.groups * divideUp(layer.filters, filters);
}

std::string TileShape::name() const
{
    return fmt::format("{}x{}x{}", pixels, filters, depth);
}

std::vector<std::size_t> rankTiles(const std::vector<TileShape>& shapes, Layer layer, int64_t depth,
                                   const ir::Target& target)
{
    layer.pixels = layer.usualPixels(target);
    int64_t fewestFilters = INT64_MAX;
    int64_t leastDepth = INT64_MAX;
    for (const TileShape& shape : shapes)
    {
        fewestFilters = std::min(fewestFilters, roundUp(layer.filters, shape.filters));
        leastDepth = std::min(leastDepth, roundUp(depth, shape.depth));
    }
    const auto drawbacks = [&](std::size_t position) {
        const TileShape& shape = shapes[position];
        const bool isWasteful =
            roundUp(layer.filters, shape.filters) * 4 > fewestFilters * 5 || shape.depth > leastDepth;
        const double fill =
            static_cast<double>(shape.countFor(layer)) / (shape.tilesToFillUnit * target.device.computeUnits);
        return std::pair(isWasteful, -std::min(fill, 1.0));
    };
    std::vector<std::size_t> positions(shapes.size());
    std::iota(positions.begin(), positions.end(), 0);
    std::stable_sort(positions.begin(), positions.end(),
                     [&](std::size_t a, std::size_t b) { return drawbacks(a) < drawbacks(b); });
    return positions;
}

void defineTile(KernelWriter& writer, const TileShape& shape)
{
    writer.constant("TILE_PIXELS", shape.pixels);
    writer.constant("TILE_FILTERS", shape.filters);
    writer.constant("TILE_DEPTH", shape.depth);
}

} // namespace xmclrt::kernels
