// Slabs of TILE_DEPTH for nvidia/staged.cl. The inputs come first, pixel by pixel. The weights follow, with all
// filters' first chunks first.

#define STEPS DIVIDE_UP(DEPTH, TILE_DEPTH)
#define ROW_CHUNKS (TILE_DEPTH / CHUNK_ELEMENTS)
#define INPUT_CHUNKS (TILE_PIXELS * ROW_CHUNKS)
#define WEIGHT_CHUNKS (TILE_FILTERS * ROW_CHUNKS)
#define STAGE_BYTES ((INPUT_CHUNKS + WEIGHT_CHUNKS) * CHUNK_BYTES)
#define INPUT_COPIES (INPUT_CHUNKS / GROUP_SIZE)

typedef Window Source;

INLINE Source source_of(PARAMETERS, Share share, uint place)
{
    return window_in_tile(ARGUMENTS, share, place / ROW_CHUNKS);
}

// Chunks swap places within a row, so that the same chunk of eight rows falls into different banks.
INLINE uint input_chunk(uint row, uint chunk)
{
    return row * ROW_CHUNKS + (chunk ^ (ROW_CHUNKS >= 8 ? row % 8 : row / 2 % 4));
}

INLINE void start_inputs(PARAMETERS, const Window* windows, uint step, uint buffer)
{
    const uint item = get_local_id(0);
    // Where a slab lies within one tap, all work-items can share the divisions.
    const uint own_depth = item % ROW_CHUNKS * CHUNK_ELEMENTS;
    const uint depth = step * TILE_DEPTH + (PADDED_CHANNELS % TILE_DEPTH == 0 ? 0 : own_depth);
    const uint tap = TAPS == 1 ? 0 : depth / PADDED_CHANNELS, tap_y = tap / TAPS_X, tap_x = tap % TAPS_X;
    const int channel = depth - tap * PADDED_CHANNELS + (PADDED_CHANNELS % TILE_DEPTH == 0 ? own_depth : 0);
    const int offset = tap_offset((int)tap_y, (int)tap_x) + channel;
    const bool has_tap = DEPTH % TILE_DEPTH == 0 || depth < DEPTH;
    UNROLLED(i, INPUT_COPIES)
    {
        const uint to = input_chunk((item + i * GROUP_SIZE) / ROW_CHUNKS, item % ROW_CHUNKS);
        start_copy(buffer + to * CHUNK_BYTES, input + (windows[i].offset + offset),
                   has_tap & is_inside(windows[i], tap_y, tap_x));
    }
}

INLINE void start_weights(PARAMETERS, Share share, uint step, uint buffer)
{
    UNROLLED(i, DIVIDE_UP(WEIGHT_CHUNKS, GROUP_SIZE))
    {
        const uint place = (uint)get_local_id(0) + i * GROUP_SIZE;
        if (WEIGHT_CHUNKS % GROUP_SIZE == 0 || place < WEIGHT_CHUNKS)
            start_copy(buffer + (INPUT_CHUNKS + place) * CHUNK_BYTES,
                       weights_of(ARGUMENTS, share, place % TILE_FILTERS) + place / TILE_FILTERS * PANEL_FILTERS +
                           step * (ROW_CHUNKS * PANEL_FILTERS),
                       true);
    }
}
