// Slabs for nvidia/staged.cl in which the taps of a window share one patch of the input, multiplied with wgmma.
//
// The tile's pixels count through a grid of GRID_HEIGHT x GRID_WIDTH for each image, which has room for the padding.
// A tap then reads a run of the same grid, only further on. With a stride downwards, the lines fall into one such grid
// for each phase. A slab has a pair of chunks for each pixel and tap; or, if a pixel has only one, for each two taps in
// a line.

#define PIXEL_CHUNKS (PADDED_CHANNELS / CHUNK_ELEMENTS)
#define PAIRS_TAPS (PIXEL_CHUNKS == 1)
#define SLAB_CHUNKS (PAIRS_TAPS ? 1 : 2)
#define STEPS DIVIDE_UP(PIXEL_CHUNKS, SLAB_CHUNKS)
#define LINE_PAIRS (PAIRS_TAPS ? DIVIDE_UP(TAPS_X, 2) : TAPS_X)
#define PLANE_CHUNKS (PHASES * PATCH_PIXELS)
#define INPUT_CHUNKS (SLAB_CHUNKS * PLANE_CHUNKS)
#define WEIGHT_CHUNKS (TAPS_Y * LINE_PAIRS * 2 * TILE_FILTERS)
#define STAGE_BYTES ((INPUT_CHUNKS + WEIGHT_CHUNKS) * CHUNK_BYTES)
#define INPUT_COPIES DIVIDE_UP(INPUT_CHUNKS, GROUP_SIZE)

INLINE int row_of(PARAMETERS, uint pixel)
{
    const uint x = pixel % GRID_WIDTH, y = pixel / GRID_WIDTH % GRID_HEIGHT, image = pixel / (GRID_WIDTH * GRID_HEIGHT);
    return x < OUTPUT_WIDTH && y < OUTPUT_HEIGHT && image < IMAGES ? (image * OUTPUT_HEIGHT + y) * OUTPUT_WIDTH + x
                                                                   : -1;
}

// Where in the input a work-item's chunk of the first slab lies, or NO_SOURCE.
typedef int Source;
#define NO_SOURCE INT_MIN

INLINE Source source_of(PARAMETERS, Share share, uint place)
{
    const uint phase = place / SLAB_CHUNKS / PATCH_PIXELS,
               pixel = share.tile_pixel + place / SLAB_CHUNKS % PATCH_PIXELS;
    const uint x = pixel % GRID_WIDTH - PAD_X;
    const uint y = pixel / GRID_WIDTH % GRID_HEIGHT * STEP_Y + phase - PAD_Y;
    const uint image = pixel / (GRID_WIDTH * GRID_HEIGHT);
    const int offset = image * IMAGE_STRIDE + y * INPUT_STRIDE_Y + x * INPUT_STRIDE_X + share.group * GROUP_CHANNELS +
                       place % SLAB_CHUNKS * CHUNK_ELEMENTS;
    return x < INPUT_LENGTH_X && y < INPUT_LENGTH_Y && image < IMAGES ? offset : NO_SOURCE;
}

#define has_chunk(chunk) (PIXEL_CHUNKS % SLAB_CHUNKS == 0 || (chunk) < PIXEL_CHUNKS)

INLINE void start_inputs(PARAMETERS, const Source* sources, uint step, uint buffer)
{
    UNROLLED(i, INPUT_COPIES)
    {
        const uint place = (uint)get_local_id(0) + i * GROUP_SIZE;
        if ((i + 1) * GROUP_SIZE <= INPUT_CHUNKS || place < INPUT_CHUNKS)
            start_copy(buffer + (place % SLAB_CHUNKS * PLANE_CHUNKS + place / SLAB_CHUNKS) * CHUNK_BYTES,
                       input + step * SLAB_CHUNKS * CHUNK_ELEMENTS + sources[i],
                       sources[i] != NO_SOURCE && has_chunk(step * SLAB_CHUNKS + place % SLAB_CHUNKS));
    }
}

INLINE void start_weights(PARAMETERS, Share share, uint step, uint buffer)
{
    UNROLLED(i, DIVIDE_UP(WEIGHT_CHUNKS, GROUP_SIZE))
    {
        const uint place = (uint)get_local_id(0) + i * GROUP_SIZE, slot = place / TILE_FILTERS;
        const uint tap_x = slot % (2 * LINE_PAIRS), chunk = step * 2 + slot % 2;
        const uint from = PAIRS_TAPS ? slot / (2 * LINE_PAIRS) * TAPS_X + tap_x : slot / 2 * PIXEL_CHUNKS + chunk;
        if ((i + 1) * GROUP_SIZE <= WEIGHT_CHUNKS || place < WEIGHT_CHUNKS)
            start_copy(buffer + (INPUT_CHUNKS + place) * CHUNK_BYTES,
                       weights_of(ARGUMENTS, share, place % TILE_FILTERS) + from * PANEL_FILTERS,
                       PAIRS_TAPS ? tap_x < TAPS_X : has_chunk(chunk));
    }
}

// In chunks from the patch's start.
INLINE int start_of_tap(int tap_y, int tap_x)
{
    const int y = tap_y * DILATION_Y;
    return y % STEP_Y * PATCH_PIXELS + y / STEP_Y * GRID_WIDTH + tap_x * DILATION_X;
}

INLINE void start_products(uint buffer, Share share, Sums sums)
{
    const uint pair_stride = PAIRS_TAPS ? DILATION_X : PLANE_CHUNKS;
    const ulong left =
        describe_matrix(buffer + share.pixel / 64 * 64 * CHUNK_BYTES, pair_stride * CHUNK_BYTES, 8 * CHUNK_BYTES, 0);
    const ulong right = describe_matrix(buffer + (INPUT_CHUNKS + share.filter) * CHUNK_BYTES,
                                        TILE_FILTERS * CHUNK_BYTES, 8 * CHUNK_BYTES, 0);
    begin_products();
    UNROLLED(tap_y, TAPS_Y)
        UNROLLED(pair, LINE_PAIRS)
            UNROLLED(r, WARP_ROWS)
                // A description counts its start in chunks.
                start_product(sums[r],
                              left + start_of_tap(tap_y, PAIRS_TAPS ? 2 * pair : pair) +
                                  r * PIXEL_WARPS * FRAGMENT_PIXELS,
                              right + (tap_y * LINE_PAIRS + pair) * 2 * TILE_FILTERS);
    commit_products();
}
