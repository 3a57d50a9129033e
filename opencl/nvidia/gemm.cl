// Convolution and matrix product on tensor cores. Slabs of TILE_DEPTH stream through STAGES buffers in local memory,
// in chunks of eight halves. The weights are packed in the order in which the lanes of a warp hold them.

#define CHUNK_BYTES 16
#define FRAGMENT_SIDE 16
#define STEPS DIVIDE_UP(TAPS* PADDED_CHANNELS, TILE_DEPTH)

#define ROW_CHUNKS (TILE_DEPTH / LANES)
#define INPUT_CHUNKS (TILE_PIXELS * ROW_CHUNKS)
#define PANEL_CHUNKS (PANEL_FILTERS * ROW_CHUNKS)
#define WEIGHT_CHUNKS (TILE_FILTERS * ROW_CHUNKS)
#define STAGE_CHUNKS (INPUT_CHUNKS + WEIGHT_CHUNKS)
#define INPUT_COPIES (INPUT_CHUNKS / GROUP_SIZE)
#define WEIGHT_COPIES (WEIGHT_CHUNKS / GROUP_SIZE)

// One warp's share of a slab.
#define WARP_ROWS (TILE_PIXELS / PIXEL_WARPS / FRAGMENT_SIDE)
#define WARP_PANELS (TILE_FILTERS / FILTER_WARPS / PANEL_FILTERS)
#define WARP_STEPS (TILE_DEPTH / DEPTH_WARPS / FRAGMENT_SIDE)

// A panel takes four instructions. Each lane ends with eight neighbouring filters of two pixels.
#define PANEL_PARTS 4
typedef float4 Sums[WARP_ROWS][WARP_PANELS][PANEL_PARTS];
#define FOR_EACH_SUM                                                                                                   \
    UNROLLED(r, WARP_ROWS)                                                                                             \
        UNROLLED(p, WARP_PANELS)                                                                                       \
            UNROLLED(part, PANEL_PARTS)

// Where a warp's share lies in the tile.
typedef struct
{
    uint lane;
    uint pixel;
    uint panel;
    uint depth;
} Share;

// Chunks swap places within a row, so that the same chunk of eight rows falls into different banks.
INLINE uint input_chunk(uint row, uint chunk)
{
    return row * ROW_CHUNKS + (chunk ^ (ROW_CHUNKS >= 8 ? row % 8 : row / 2 % 4));
}

INLINE void start_slab(PARAMETERS, const Window* windows, uint first_panel, uint step, uint stage)
{
    const uint item = get_local_id(0);
    const uint buffer = shared_address(scratch) + stage * STAGE_CHUNKS * CHUNK_BYTES;

    // Where a slab lies within one tap, all work-items can share the divisions.
    const uint own_depth = item % ROW_CHUNKS * LANES;
    const uint depth = step * TILE_DEPTH + (PADDED_CHANNELS % TILE_DEPTH == 0 ? 0 : own_depth);
    const uint tap = depth / PADDED_CHANNELS, tap_y = tap / TAPS_X, tap_x = tap % TAPS_X;
    const int channel = depth % PADDED_CHANNELS + (PADDED_CHANNELS % TILE_DEPTH == 0 ? own_depth : 0);
    const int offset = tap_offset((int)tap_y, (int)tap_x) + channel;
    const bool has_tap = TAPS * PADDED_CHANNELS % TILE_DEPTH == 0 || tap < TAPS;
    UNROLLED(i, INPUT_COPIES)
    {
        const uint to = input_chunk((item + i * GROUP_SIZE) / ROW_CHUNKS, item % ROW_CHUNKS);
        start_copy(buffer + to * CHUNK_BYTES, input + (windows[i].offset + offset),
                   has_tap & is_inside(windows[i], tap_y, tap_x));
    }

    UNROLLED(i, WEIGHT_COPIES)
    {
        const uint chunk = item + i * GROUP_SIZE;
        uint panel = first_panel + chunk / PANEL_CHUNKS;
        if (PANELS_PER_GROUP * PANEL_FILTERS % TILE_FILTERS != 0)
            panel = min(panel, (uint)PANELS_PER_GROUP - 1);
        const uint from = (panel * PANEL_DEPTH + step * TILE_DEPTH) * PANEL_FILTERS + chunk % PANEL_CHUNKS * LANES;
        start_copy(buffer + (INPUT_CHUNKS + chunk) * CHUNK_BYTES, weights + from, true);
    }
}

INLINE void multiply_slab(__local const uint4* buffer, Share share, Sums sums)
{
    UNROLLED(i, WARP_STEPS)
    {
        const uint step = share.depth * WARP_STEPS + i;
        uint4 inputs[WARP_ROWS];
        UNROLLED(r, WARP_ROWS)
        {
            const uint row = share.pixel + r * FRAGMENT_SIDE + share.lane % FRAGMENT_SIDE;
            inputs[r] = load_matrices(shared_address(buffer + input_chunk(row, step * 2 + share.lane / FRAGMENT_SIDE)));
        }
        UNROLLED(p, WARP_PANELS)
            UNROLLED(pair, PANEL_PARTS / 2)
            {
                const uint4 filters = buffer[INPUT_CHUNKS + (share.panel + p) * PANEL_CHUNKS +
                                             (step * 2 + pair) * WARP_SIZE + share.lane];
                UNROLLED(r, WARP_ROWS)
                {
                    sums[r][p][pair * 2] = multiply_add(inputs[r], filters.lo, sums[r][p][pair * 2]);
                    sums[r][p][pair * 2 + 1] = multiply_add(inputs[r], filters.hi, sums[r][p][pair * 2 + 1]);
                }
            }
    }
}

// The first of the warps that divide the depth adds up the others' sums, in a fixed order.
INLINE void gather_sums(__local float4* handed_over, Share share, Sums sums)
{
    const uint layer_size = GROUP_SIZE / DEPTH_WARPS;
    handed_over += get_local_id(0) % layer_size;
#define slot(layer) (((((layer)*WARP_ROWS + r) * WARP_PANELS + p) * PANEL_PARTS + part) * layer_size)

    barrier(CLK_LOCAL_MEM_FENCE);
    if (share.depth > 0)
        FOR_EACH_SUM
        {
            handed_over[slot(share.depth - 1)] = sums[r][p][part];
        }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (share.depth == 0)
        UNROLLED(layer, DEPTH_WARPS - 1)
            FOR_EACH_SUM
            {
                sums[r][p][part] += handed_over[slot(layer)];
            }
}

INLINE void store_sums(PARAMETERS, int first_pixel, int first_panel, Share share, Sums sums)
{
    UNROLLED(r, WARP_ROWS)
        UNROLLED(lower, 2)
            UNROLLED(p, WARP_PANELS)
            {
                const int pixel = first_pixel + share.pixel + r * FRAGMENT_SIDE + lower * 8 + share.lane / 4;
                const int filter = (first_panel + share.panel + p) * PANEL_FILTERS + share.lane % 4 * LANES;
                const float4* parts = sums[r][p];
                const float8 result = lower ? (float8)(parts[0].hi, parts[1].hi, parts[2].hi, parts[3].hi)
                                            : (float8)(parts[0].lo, parts[1].lo, parts[2].lo, parts[3].lo);
                if ((ROWS % TILE_PIXELS == 0 || pixel < ROWS) && (COLUMNS % TILE_FILTERS == 0 || filter < COLUMNS))
                    store(result, pixel, filter, LANES_BEFORE(COLUMNS, filter));
            }
}

INLINE void compute_tile(PARAMETERS, int tile)
{
    const uint filter_tiles = DIVIDE_UP(COLUMNS, TILE_FILTERS);
    const int first_panel = tile % filter_tiles * (TILE_FILTERS / PANEL_FILTERS);
    const int first_pixel = tile / filter_tiles * TILE_PIXELS;
    const uint item = get_local_id(0), warp = item / WARP_SIZE;
    const Share share = {item % WARP_SIZE, warp % PIXEL_WARPS * WARP_ROWS * FRAGMENT_SIDE,
                         warp / PIXEL_WARPS % FILTER_WARPS * WARP_PANELS,
                         DEPTH_WARPS == 1 ? 0 : warp / (PIXEL_WARPS * FILTER_WARPS)};

    Window windows[INPUT_COPIES];
    UNROLLED(i, INPUT_COPIES)
    {
        windows[i] = window_of(ARGUMENTS, min(first_pixel + (int)((item + i * GROUP_SIZE) / ROW_CHUNKS), ROWS - 1));
    }
    UNROLLED(step, STAGES - 1)
    {
        start_slab(ARGUMENTS, windows, first_panel, step, step);
        commit_copies();
    }

    Sums sums;
    FOR_EACH_SUM
    {
        sums[r][p][part] = 0;
    }
    for (uint first_step = 0; first_step < STEPS; first_step += STAGES)
        UNROLLED(stage, STAGES)
        {
            const uint step = first_step + stage;
            if (step >= STEPS)
                break;
            // After the barrier this slab has arrived, and no warp still reads the buffer before it.
            wait_for_copies(STAGES - 2);
            barrier(CLK_LOCAL_MEM_FENCE);
            if (step + STAGES - 1 < STEPS)
                start_slab(ARGUMENTS, windows, first_panel, step + STAGES - 1, (stage + STAGES - 1) % STAGES);
            commit_copies();
            multiply_slab((__local const uint4*)scratch + stage * STAGE_CHUNKS, share, sums);
        }

    if (DEPTH_WARPS > 1)
        gather_sums((__local float4*)scratch, share, sums);
    if (share.depth == 0)
        store_sums(ARGUMENTS, first_pixel, first_panel, share, sums);
}
