// How the warps of a work-group share a tile of a layer, and how they store it.

#define AWAITS_INPUTS
#define DEPTH (TAPS * PADDED_CHANNELS)

// A warp sums WARP_ROWS fragments of 16 pixels by WARP_BLOCKS blocks of 8 filters.
#define FRAGMENT_PIXELS 16
#define WARP_ROWS (TILE_PIXELS / PIXEL_WARPS / FRAGMENT_PIXELS)
#define WARP_FILTERS (TILE_FILTERS / FILTER_WARPS)
#define WARP_BLOCKS (WARP_FILTERS / 8)
typedef float Sums[WARP_ROWS][WARP_BLOCKS * 4];

// The filters are dealt out so that each lane ends with one vector of each panel, for two pixels of each fragment.
// Warps that divide the depth also divide the storing.
#define WARP_VECTORS (WARP_FILTERS / PANEL_FILTERS * WARP_ROWS * 2)
#define OWN_VECTORS DIVIDE_UP(WARP_VECTORS, DEPTH_WARPS)
#define own_vector(share, index) ((index)*DEPTH_WARPS + (share).depth)
// Fetching the operands of a few vectors before storing any lets the waits overlap.
#define OPERAND_BATCH (OWN_VECTORS < 4 ? OWN_VECTORS : 4)
#define FETCHES_EARLY (OWN_VECTORS <= 2)

// Where the tile lies in the layer, and the warp's share in the tile. Its fragments alternate with other warps'.
typedef struct
{
    int tile_pixel;
    int tile_filter;
    int group;
    uint lane;
    uint pixel;
    uint filter;
    uint depth;
} Share;

#define first_pixel_of(share, row) ((share).pixel + (row)*PIXEL_WARPS * FRAGMENT_PIXELS)

INLINE Share share_of(PARAMETERS, uint tile)
{
    const uint filter_tiles = DIVIDE_UP(GROUP_FILTERS, TILE_FILTERS);
    const uint item = get_local_id(0), warp = item / WARP_SIZE;
    const Share share = {tile / (filter_tiles * GROUPS) * TILE_PIXELS,
                         tile % filter_tiles * TILE_FILTERS,
                         tile / filter_tiles % GROUPS,
                         item % WARP_SIZE,
                         warp % PIXEL_WARPS * FRAGMENT_PIXELS,
                         warp / PIXEL_WARPS % FILTER_WARPS * WARP_FILTERS,
                         warp / (PIXEL_WARPS * FILTER_WARPS) % DEPTH_WARPS};
    return share;
}

// Past the last pixel, it repeats that.
INLINE Window window_in_tile(PARAMETERS, Share share, int pixel)
{
    Window window = window_of(ARGUMENTS, min(share.tile_pixel + pixel, ROWS - 1));
    window.offset += share.group * GROUP_CHANNELS;
    return window;
}

// The first chunk of one of the tile's rows of weights; each further one lies PANEL_FILTERS on. Past the last panel, it
// repeats that.
INLINE __global const uint4* weights_of(PARAMETERS, Share share, uint row)
{
    uint panel = (share.tile_filter + row) / PANEL_FILTERS;
    if (PANELS_PER_GROUP * PANEL_FILTERS % TILE_FILTERS != 0)
        panel = min(panel, (uint)PANELS_PER_GROUP - 1);
    panel += share.group * PANELS_PER_GROUP;
    return (__global const uint4*)weights +
           (panel * (PANEL_DEPTH / CHUNK_ELEMENTS) * PANEL_FILTERS + row % PANEL_FILTERS);
}

INLINE void clear(Sums sums)
{
    UNROLLED(r, WARP_ROWS)
        UNROLLED(i, WARP_BLOCKS * 4)
            sums[r][i] = 0;
}

// One that does not exist is still safe to fetch operands for.
typedef struct
{
    int row;
    int column;
    int lanes;
    bool exists;
} Place;

// The output's row, or -1. The template defines it.
INLINE int row_of(PARAMETERS, uint pixel);

INLINE Place place_of(PARAMETERS, Share share, uint vector)
{
    const int row = row_of(ARGUMENTS, share.tile_pixel + first_pixel_of(share, vector / 2 % WARP_ROWS) +
                                          vector % 2 * 8 + share.lane / 4);
    const int wanted =
        share.tile_filter + share.filter + vector / (2 * WARP_ROWS) * PANEL_FILTERS + share.lane % 4 * LANES;
    const bool has_filter = (WARP_VECTORS % DEPTH_WARPS == 0 || vector < WARP_VECTORS) &&
                            (GROUP_FILTERS % TILE_FILTERS == 0 || wanted < GROUP_FILTERS);
    const int filter = has_filter ? wanted : 0;
    const Place place = {max(row, 0), share.group * GROUP_FILTERS + filter, LANES_BEFORE(GROUP_FILTERS, filter),
                         row >= 0 && has_filter};
    return place;
}

INLINE Vector vector_of(Sums sums, int vector)
{
    float parts[LANES];
    UNROLLED(lane, LANES)
        parts[lane] = sums[vector / 2 % WARP_ROWS]
                          [vector / (2 * WARP_ROWS) * LANES * 2 + lane / 2 * 4 + vector % 2 * 2 + lane % 2];
    return LOAD_LANES(parts);
}

// Where a warp that has a part of the depth leaves four sums for the others.
#define LAYER_SIZE (GROUP_SIZE / DEPTH_WARPS)
#define handed_over(depth, vector, quad)                                                                               \
    ((__local float4*)scratch)[(((depth)*WARP_VECTORS + (vector)) * (LANES / 4) + (quad)) * LAYER_SIZE +               \
                               get_local_id(0) % LAYER_SIZE]

INLINE void hand_over(PARAMETERS, Share share, Sums sums)
{
    UNROLLED(vector, WARP_VECTORS)
    {
        const Vector values = vector_of(sums, vector);
        handed_over(share.depth, vector, 0) = values.s0123;
#if LANES == 8
        handed_over(share.depth, vector, 1) = values.hi;
#endif
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

// In a fixed order.
INLINE Vector sum_of_parts(PARAMETERS, uint vector)
{
    Vector total = 0;
    UNROLLED(depth, DEPTH_WARPS)
    {
        total.s0123 += handed_over(depth, vector, 0);
#if LANES == 8
        total.hi += handed_over(depth, vector, 1);
#endif
    }
    return total;
}

INLINE void fetch_batch(PARAMETERS, Share share, int first, Operands* operands)
{
    UNROLLED(i, OPERAND_BATCH)
    {
        const Place place = place_of(ARGUMENTS, share, own_vector(share, min(first + i, OWN_VECTORS - 1)));
        operands[i] = fetch_operands(ARGUMENTS, place.row, place.column, place.lanes);
    }
}

// If FETCHES_EARLY, `operands` holds the only batch.
INLINE void store_tile(PARAMETERS, Share share, Operands* operands, Sums sums)
{
    if (DEPTH_WARPS > 1)
        hand_over(ARGUMENTS, share, sums);
    UNROLLED(index, OWN_VECTORS)
    {
        if (!FETCHES_EARLY && index % OPERAND_BATCH == 0)
            fetch_batch(ARGUMENTS, share, index, operands);
        const Place place = place_of(ARGUMENTS, share, own_vector(share, index));
        if (place.exists)
            store_with(ARGUMENTS,
                       DEPTH_WARPS > 1 ? sum_of_parts(ARGUMENTS, own_vector(share, index)) : vector_of(sums, index),
                       operands[index % OPERAND_BATCH], place.row, place.column, place.lanes);
    }
}

#if !IS_PATCHED
INLINE int row_of(PARAMETERS, uint pixel)
{
    return ROWS % TILE_PIXELS == 0 || pixel < ROWS ? pixel & INT_MAX : -1;
}
#endif
