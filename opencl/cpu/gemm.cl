// Convolution and matrix product for a CPU. A block of BLOCK_PIXELS by one panel of filters is summed in registers;
// a tile is as many blocks and panels as stay in the cache.

#define PANELS (GROUPS * PANELS_PER_GROUP)
#define FOR_EACH_PIXEL UNROLLED(pixel, BLOCK_PIXELS)
#define FOR_EACH_VECTOR UNROLLED(vector, BLOCK_VECTORS)

typedef Vector Sums[BLOCK_PIXELS][BLOCK_VECTORS];

INLINE void add_taps(PARAMETERS, Sums sums, const Window* windows, int panel, bool near_edge)
{
    const int first_channel = panel / PANELS_PER_GROUP * GROUP_CHANNELS;
    __global const Vector* next_weights = (__global const Vector*)weights + panel * PANEL_DEPTH * BLOCK_VECTORS;
#pragma unroll 1
    for (int tap_y = 0; tap_y < TAPS_Y; ++tap_y)
#pragma unroll 1
        for (int tap_x = 0; tap_x < TAPS_X; ++tap_x)
        {
            // A tap in the padding reads zeros, so that the inner loop has no test.
            __global const INPUT_ELEMENT* sources[BLOCK_PIXELS];
            long steps[BLOCK_PIXELS];
            FOR_EACH_PIXEL
            {
                const bool inside = !near_edge || is_inside(windows[pixel], tap_y, tap_x);
                const long offset = (long)windows[pixel].offset + tap_offset(tap_y, tap_x);
                sources[pixel] = inside ? input + offset + first_channel * INPUT_COLUMN_STRIDE : zeros;
                steps[pixel] = inside || !REREADS_ONE_ZERO ? INPUT_COLUMN_STRIDE : 0;
            }

#pragma unroll 4
            for (long channel = 0; channel < GROUP_CHANNELS; ++channel, next_weights += BLOCK_VECTORS)
                FOR_EACH_PIXEL
                {
                    const float value = decode_one_input(sources[pixel][channel * steps[pixel]]);
                    FOR_EACH_VECTOR
                    {
                        sums[pixel][vector] += value * next_weights[vector];
                    }
                }
        }
}

INLINE void compute_block(PARAMETERS, int first_pixel, const Window* windows, int panel, bool near_edge)
{
    Sums sums;
    FOR_EACH_PIXEL
    FOR_EACH_VECTOR
    {
        sums[pixel][vector] = 0;
    }

    // With few channels, the tests for padding would cost as much as the sums.
    if (GROUP_CHANNELS < 32 && !near_edge)
        add_taps(ARGUMENTS, sums, windows, panel, false);
    else
        add_taps(ARGUMENTS, sums, windows, panel, true);

    FOR_EACH_PIXEL
    FOR_EACH_VECTOR
    {
        const int filter = panel % PANELS_PER_GROUP * PANEL_FILTERS + vector * LANES;
        const bool has_pixel = ROWS % BLOCK_PIXELS == 0 || first_pixel + pixel < ROWS;
        if (has_pixel && (GROUP_FILTERS % PANEL_FILTERS == 0 || filter < GROUP_FILTERS))
            store(sums[pixel][vector], first_pixel + pixel, panel / PANELS_PER_GROUP * GROUP_FILTERS + filter,
                  LANES_BEFORE(GROUP_FILTERS, filter));
    }
}

INLINE void compute_tile(PARAMETERS, int tile)
{
    const int panel_tiles = DIVIDE_UP(PANELS, TILE_PANELS);
    const int first_panel = tile % panel_tiles * TILE_PANELS;
    const int end_panel = min(first_panel + TILE_PANELS, PANELS);
    const int first_pixel = tile / panel_tiles * TILE_PIXELS;
    const int end_pixel = first_pixel + min(TILE_PIXELS, ROWS - first_pixel);

    for (int block = first_pixel; block < end_pixel; block += BLOCK_PIXELS)
    {
        Window windows[BLOCK_PIXELS];
        bool near_edge = false;
        FOR_EACH_PIXEL
        {
            windows[pixel] =
                window_of(ARGUMENTS, ROWS % BLOCK_PIXELS == 0 ? block + pixel : min(block + pixel, ROWS - 1));
            near_edge |= !(is_inside(windows[pixel], 0, 0) & is_inside(windows[pixel], TAPS_Y - 1, TAPS_X - 1));
        }
#pragma unroll 1
        for (int panel = first_panel; panel < end_panel; ++panel)
            compute_block(ARGUMENTS, block, windows, panel, near_edge);
    }
}
