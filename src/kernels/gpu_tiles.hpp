// How the GPU kernels for layers choose their tile.
#pragma once

#include "kernels/layer.hpp"

namespace xmclrt::kernels {

/// One work-group's share of a layer, and how deep a slab it sums at a time.
struct TileShape
{
    int64_t pixels;
    int64_t filters;
    int64_t depth;
    /// How many such tiles keep one compute unit busy.
    double tilesToFillUnit;

    int64_t countFor(const Layer& layer) const;
    /// As in "64x128x32".
    std::string name() const;
};

/// Given shapes from the largest to the smallest, returns their positions from the best to the worst. The best is the
/// largest that fills the device and computes little past the layer's edges.
std::vector<std::size_t> rankTiles(const std::vector<TileShape>& shapes, Layer layer, int64_t depth,
                                   const ir::Target& target);

/// The same for tiles that are derived from TileShape.
template <typename Tile>
std::vector<Tile> bestFirst(const std::vector<Tile>& tiles, const Layer& layer, int64_t depth, const ir::Target& target)
{
    std::vector<Tile> ranked;
    for (const std::size_t position : rankTiles({tiles.begin(), tiles.end()}, layer, depth, target))
        ranked.push_back(tiles[position]);
    return ranked;
}

/// Defines TILE_PIXELS, TILE_FILTERS and TILE_DEPTH.
void defineTile(KernelWriter& writer, const TileShape& shape);

} // namespace xmclrt::kernels
