// Convolution and matrix product for a CPU. A block of BLOCK_PIXELS by one panel of filters is summed in registers;
// a tile is as many blocks and panels as stay in the cache. Vectors run along the filters; but if those are too few,
// then SUMS_LANES is set, they run along the channels, and each filter has a vector of its own.
// One multiplication takes CHANNEL_STEP channels.

#define PANELS (GROUPS * PANELS_PER_GROUP)
#define PANEL_BYTES ((long)sizeof *weights * PANEL_DEPTH * PANEL_FILTERS)
#define FOR_EACH_PIXEL UNROLLED(pixel, BLOCK_PIXELS)
#define FOR_EACH_VECTOR UNROLLED(vector, BLOCK_VECTORS)
// There may be fewer pixels than a block has. The last is then read again.
#define pixel_in(block, pixel) (ROWS >= BLOCK_PIXELS && IS_PINNED ? block + pixel : SMALLER(block + pixel, ROWS - 1))

typedef Vector Sums[BLOCK_PIXELS][BLOCK_VECTORS];
typedef __global const INPUT_ELEMENT* Source;

// The weights to multiply next, and those of a later tile, which are brought into the cache meanwhile.
typedef struct
{
    __global const Vector* next;
    __global const uchar* ahead;
} Weights;

#if MULTIPLIES_BYTES
INLINE Vector factor_at(Source source, int count)
{
    int four = 0;
    if (count == 4)
        __builtin_memcpy(&four, source, 4);
    else
        UNROLLED(byte, 3)
            four |= byte < count ? source[byte] << 8 * byte : 0;
    return four;
}

// Where the compiler has no such registers, the probe sees a wrong sum, which is cheaper than a failed build.
INLINE Vector multiply_add(Vector sums, Vector inputs, Vector factors)
{
#ifdef __AVX512VL__
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(inputs), "v"(factors));
#endif
    return sums;
}
#else
#define factor_at(source, count)                                                                                       \
    (SUMS_LANES ? read_float((__global const float*)(source), 1, LANES, false) : (Vector)decode_one_input(*(source)))
#define multiply_add(sums, inputs, factors) ((sums) + (inputs) * (factors))
#endif

INLINE void add_step(Sums sums, const Source* sources, const long* steps, Weights* cursor, long channel, int count)
{
#if AHEAD_BYTES > 0
    fetch_ahead(cursor->ahead);
    cursor->ahead += AHEAD_BYTES;
#endif
    FOR_EACH_PIXEL
    {
        const Vector factor = factor_at(sources[pixel] + channel * steps[pixel], count);
        FOR_EACH_VECTOR
        {
            sums[pixel][vector] = multiply_add(sums[pixel][vector], factor, cursor->next[vector]);
        }
    }
    cursor->next += BLOCK_VECTORS;
}

INLINE void add_channels(Sums sums, const Source* sources, const long* steps, Weights* cursor)
{
    const int rest = GROUP_CHANNELS % CHANNEL_STEP;
#pragma unroll CHANNELS_UNROLLED
    for (long channel = 0; channel < GROUP_CHANNELS - rest; channel += CHANNEL_STEP)
        add_step(sums, sources, steps, cursor, channel, CHANNEL_STEP);
    if (rest > 0)
        add_step(sums, sources, steps, cursor, GROUP_CHANNELS - rest, rest);
}

// For evenly spaced pixels away from the edge, all addresses follow from one.
INLINE void add_plain_taps(PARAMETERS, Sums sums, Source first, Weights cursor)
{
#pragma unroll 1
    for (long tap_y = 0; tap_y < TAPS_Y; ++tap_y)
    {
        // The processor's own prefetcher loses track of so many short runs in the caller's image.
        if (GROUP_CHANNELS <= 4)
            UNROLLED(channel, INPUT_COLUMN_STRIDE == 1 ? 1 : GROUP_CHANNELS)
                fetch_ahead(first + tap_offset(tap_y + STEP_Y, 0) + channel * INPUT_COLUMN_STRIDE);
#pragma unroll TAPS_UNROLLED
        for (long tap_x = 0; tap_x < TAPS_X; ++tap_x)
        {
            Source sources[BLOCK_PIXELS];
            long steps[BLOCK_PIXELS];
            FOR_EACH_PIXEL
            {
                sources[pixel] = first + tap_offset(tap_y, tap_x) + (long)pixel * PIXEL_STEP;
                steps[pixel] = INPUT_COLUMN_STRIDE;
            }
            add_channels(sums, sources, steps, &cursor);
        }
    }
}

INLINE void add_any_taps(PARAMETERS, Sums sums, Source channels, int block, Weights cursor)
{
    Window windows[BLOCK_PIXELS];
    FOR_EACH_PIXEL
    {
        windows[pixel] = window_of(ARGUMENTS, pixel_in(block, pixel));
    }
#pragma unroll 1
    for (int tap_y = 0; tap_y < TAPS_Y; ++tap_y)
#pragma unroll 1
        for (int tap_x = 0; tap_x < TAPS_X; ++tap_x)
        {
            // A tap in the padding reads zeros, so that the inner loop has no test.
            Source sources[BLOCK_PIXELS];
            long steps[BLOCK_PIXELS];
            FOR_EACH_PIXEL
            {
                const bool inside = is_inside(windows[pixel], tap_y, tap_x);
                sources[pixel] = inside ? channels + windows[pixel].offset + tap_offset(tap_y, tap_x) : zeros;
                steps[pixel] = inside || !REREADS_ONE_ZERO ? INPUT_COLUMN_STRIDE : 0;
            }
            add_channels(sums, sources, steps, &cursor);
        }
}

#if SUMS_LANES
// Lane i of the result is the sum of the lanes of vector i.
INLINE Vector totals_of(const Vector* sums)
{
    Vector parts[LANES];
    UNROLLED(i, LANES)
        parts[i] = i < BLOCK_VECTORS ? sums[i] : 0;
#pragma unroll
    for (int distance = 1; distance < LANES; distance *= 2)
        UNROLLED(i, LANES / 2)
            if (i * 2 * distance < LANES)
            {
                Vector own, crossed;
                UNROLLED(lane, LANES)
                {
                    const Vector source = parts[2 * i + lane / distance % 2];
                    ((float*)&own)[lane] = ((const float*)&source)[lane];
                    ((float*)&crossed)[lane] = ((const float*)&source)[lane ^ distance];
                }
                parts[i] = own + crossed;
            }
    return parts[0];
}
#endif

INLINE void store_block(PARAMETERS, Sums sums, int block, int first_column, int filters)
{
    // Long fused work is not repeated for each pixel, and has the registers to itself.
    Sums results;
    FOR_EACH_PIXEL
    FOR_EACH_VECTOR
    {
        results[pixel][vector] = sums[pixel][vector];
    }
#pragma unroll STORES_UNROLLED
    for (int pixel = 0; pixel < SMALLER(BLOCK_PIXELS, ROWS); ++pixel)
    {
#if SUMS_LANES
        store(totals_of(results[pixel]), block + pixel, first_column, GROUP_FILTERS);
#else
        FOR_EACH_VECTOR
        if (vector * LANES < filters)
            store(results[pixel][vector], block + pixel, first_column + vector * LANES,
                  SMALLER(filters - vector * LANES, LANES));
#endif
    }
}

INLINE void compute_block(PARAMETERS, int block, int panel, long bytes_ahead)
{
    Sums sums;
    FOR_EACH_PIXEL
    FOR_EACH_VECTOR
    {
        sums[pixel][vector] = 0;
    }

    const int group = panel / PANELS_PER_GROUP;
    const Source channels = input + group * GROUP_CHANNELS * INPUT_COLUMN_STRIDE;
    __global const uchar* first_weight = (__global const uchar*)weights + panel * PANEL_BYTES;
    const Weights own = {(__global const Vector*)first_weight, first_weight + bytes_ahead};
    const Window first = window_of(ARGUMENTS, block);
    const Window last = {0, first.y, first.x + (BLOCK_PIXELS - 1) * STEP_X};
    // With few channels, the tests for padding would cost as much as the sums.
    if (IS_ALWAYS_PLAIN ||
        (GROUP_CHANNELS < 32 * CHANNEL_STEP && (uint)block % EVEN_PIXELS + BLOCK_PIXELS <= EVEN_PIXELS &&
         is_inside(first, 0, 0) && is_inside(last, TAPS_Y - 1, TAPS_X - 1)))
        add_plain_taps(ARGUMENTS, sums, channels + first.offset, own);
    else
        add_any_taps(ARGUMENTS, sums, channels, block, own);

    const int first_filter = panel % PANELS_PER_GROUP * PANEL_FILTERS;
    if (GROUP_FILTERS % PANEL_FILTERS == 0 || (PANELS_PER_GROUP > 1 && first_filter + PANEL_FILTERS < GROUP_FILTERS))
        store_block(ARGUMENTS, sums, block, group * GROUP_FILTERS + first_filter, PANEL_FILTERS);
    else
        store_block(ARGUMENTS, sums, block, group * GROUP_FILTERS + first_filter, GROUP_FILTERS % PANEL_FILTERS);
}

// The last block moves back to end with the range, and computes some pixels again.
INLINE void compute_area(PARAMETERS, int first_pixel, int end_pixel, int first_panel, int end_panel)
{
    long bytes_ahead = (end_panel - first_panel) * PANEL_BYTES;
#pragma unroll 1
    for (int block = first_pixel; block < end_pixel; block += BLOCK_PIXELS)
    {
#pragma unroll 1
        for (int panel = first_panel; panel < end_panel; ++panel)
            compute_block(ARGUMENTS, LARGER(SMALLER(block, end_pixel - BLOCK_PIXELS), 0), panel, bytes_ahead);
        bytes_ahead += PANEL_DEPTH / CHANNEL_STEP * AHEAD_BYTES;
    }
}

INLINE void compute_rows(PARAMETERS, int first_pixel, int end_pixel)
{
    compute_area(ARGUMENTS, first_pixel, end_pixel, 0, PANELS);
}

INLINE void compute_tile(PARAMETERS, int tile)
{
    const long panel_tile = tile % PANEL_TILES, pixel_tile = tile / PANEL_TILES;
    const int blocks = DIVIDE_UP(ROWS, BLOCK_PIXELS);
    compute_area(ARGUMENTS, pixel_tile * blocks / PIXEL_TILES * BLOCK_PIXELS,
                 SMALLER((pixel_tile + 1) * blocks / PIXEL_TILES * BLOCK_PIXELS, (long)ROWS),
                 panel_tile * PANELS / PANEL_TILES, (panel_tile + 1) * PANELS / PANEL_TILES);
}
