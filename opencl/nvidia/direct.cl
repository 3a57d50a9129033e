// A small layer on tensor cores, with its operands straight from global memory and no barrier on the way.
//
// A step is four chunks deep. Each lane fetches one of them whole, which shuffles the depth alike on both sides.

#define STEP_DEPTH (4 * CHUNK_ELEMENTS)
#define WARP_STEPS DIVIDE_UP(DEPTH, STEP_DEPTH* DEPTH_WARPS)
#define PASSES DIVIDE_UP(WARP_STEPS, STEPS_AHEAD)
#define own_chunk(share, step) (((step)*DEPTH_WARPS + (share).depth) * 4 + (share).lane % 4)
#define has_chunk(chunk) (DEPTH == PASSES * STEPS_AHEAD * DEPTH_WARPS * STEP_DEPTH || (chunk) < DEPTH / CHUNK_ELEMENTS)

INLINE void fetch_filters(PARAMETERS, Share share, uint step, uint4* filters)
{
    const uint chunk = own_chunk(share, step);
    UNROLLED(block, WARP_BLOCKS)
        filters[block] =
            chunk_or_zeros(weights_of(ARGUMENTS, share, share.filter + block * 8 / PANEL_FILTERS * PANEL_FILTERS) +
                               share.lane / 4 + block * 8 % PANEL_FILTERS + chunk * PANEL_FILTERS,
                           has_chunk(chunk));
}

INLINE void fetch_pixels(PARAMETERS, Share share, const Window* windows, uint step, uint4* pixels)
{
    const uint chunk = own_chunk(share, step);
    const uint tap = TAPS == 1 ? 0 : chunk / (PADDED_CHANNELS / CHUNK_ELEMENTS), tap_y = tap / TAPS_X,
               tap_x = tap % TAPS_X;
    const int offset = tap_offset((int)tap_y, (int)tap_x) + chunk * CHUNK_ELEMENTS - tap * PADDED_CHANNELS;
    UNROLLED(i, 2 * WARP_ROWS)
        pixels[i] = chunk_or_zeros(input + (windows[i].offset + offset),
                                   has_chunk(chunk) & is_inside(windows[i], tap_y, tap_x));
}

INLINE void multiply_step(const uint4* pixels, const uint4* filters, Sums sums)
{
    UNROLLED(side, 2)
        UNROLLED(r, WARP_ROWS)
        {
            const uint2 upper = side == 0 ? pixels[2 * r].lo : pixels[2 * r].hi;
            const uint2 lower = side == 0 ? pixels[2 * r + 1].lo : pixels[2 * r + 1].hi;
            UNROLLED(block, WARP_BLOCKS)
                multiply_add(&sums[r][block * 4], (uint4)(upper.x, lower.x, upper.y, lower.y),
                             side == 0 ? filters[block].lo : filters[block].hi);
        }
}

// Those of the later passes, which may still be in main memory.
INLINE void bring_weights_to_cache(PARAMETERS, Share share)
{
    const uint line_chunks = 8;
    UNROLLED(panel, TILE_FILTERS / PANEL_FILTERS)
#pragma unroll 1
        for (uint chunk = STEPS_AHEAD * DEPTH_WARPS * 4 * PANEL_FILTERS + get_local_id(0) * line_chunks;
             chunk < DEPTH / CHUNK_ELEMENTS * PANEL_FILTERS; chunk += GROUP_SIZE * line_chunks)
            bring_to_cache(weights_of(ARGUMENTS, share, panel * PANEL_FILTERS) + chunk);
}

INLINE void compute_tile(PARAMETERS, int tile)
{
    const Share share = share_of(ARGUMENTS, tile);
    uint4 filters[STEPS_AHEAD][WARP_BLOCKS], pixels[STEPS_AHEAD][2 * WARP_ROWS];
    UNROLLED(step, STEPS_AHEAD)
        fetch_filters(ARGUMENTS, share, step, filters[step]);
    if (PASSES > 1)
        bring_weights_to_cache(ARGUMENTS, share);
    Window windows[2 * WARP_ROWS];
    UNROLLED(i, 2 * WARP_ROWS)
        windows[i] = window_in_tile(ARGUMENTS, share, first_pixel_of(share, i / 2) + i % 2 * 8 + share.lane / 4);

    await_inputs();
    UNROLLED(step, STEPS_AHEAD)
        fetch_pixels(ARGUMENTS, share, windows, step, pixels[step]);
    Sums sums;
    clear(sums);
#pragma unroll 1
    for (uint pass = 1; pass < PASSES; ++pass)
        UNROLLED(step, STEPS_AHEAD)
        {
            multiply_step(pixels[step], filters[step], sums);
            fetch_filters(ARGUMENTS, share, pass * STEPS_AHEAD + step, filters[step]);
            fetch_pixels(ARGUMENTS, share, windows, pass * STEPS_AHEAD + step, pixels[step]);
        }

    Operands operands[OPERAND_BATCH];
    if (FETCHES_EARLY)
        fetch_batch(ARGUMENTS, share, 0, operands);
    UNROLLED(step, WARP_STEPS - (PASSES - 1) * STEPS_AHEAD)
        multiply_step(pixels[step], filters[step], sums);
    store_tile(ARGUMENTS, share, operands, sums);
}
