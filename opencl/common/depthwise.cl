// Depthwise convolution. An item is one vector of channels in STRIP neighbouring pixels, which share their weights.

#define weights_of(channel, tap)                                                                                       \
    load_weights((ptrdiff_t)((channel) / PANEL_FILTERS * TAPS * PANEL_FILTERS + (channel) % PANEL_FILTERS) +           \
                 (tap)*PANEL_FILTERS)
// The input pixels that a strip reads from one line.
#define SPAN ((STRIP - 1) * STEP_X + (TAPS_X - 1) * DILATION_X + 1)

INLINE Vector input_of(PARAMETERS, Window first, int tap_y, int x, int channel, int lanes)
{
    // With only the fetch under the condition, a GPU can have all of them under way at once.
    INPUT_BITS bits = 0;
#if IS_CPU
    // Only the ends of a strip can reach out of the line.
    if ((x >= PAD_X || first.x + x >= 0) && (x < SPAN - OVERHANG || first.x + x < INPUT_LENGTH_X))
#else
    if (is_inside_y(first, tap_y) & (uint)(first.x + x) < INPUT_LENGTH_X)
#endif
        bits = fetch_input((ptrdiff_t)(first.offset + channel * INPUT_COLUMN_STRIDE) + tap_offset(tap_y, 0) +
                               x * INPUT_STRIDE_X,
                           lanes);
    return decode_input(bits);
}

INLINE void add_taps(PARAMETERS, Vector* sums, Window first, int channel, int lanes)
{
#if TAPS <= (IS_CPU ? 9 : 25)
#pragma unroll
#else
#pragma unroll 1
#endif
    for (int tap_y = 0; tap_y < TAPS_Y; ++tap_y)
    {
        if (IS_CPU && !is_inside_y(first, tap_y))
            continue;
#if SPAN <= 32
        Vector line[SPAN];
        UNROLLED(x, SPAN)
            line[x] = input_of(ARGUMENTS, first, tap_y, x, channel, lanes);
#define input_in_line(x) line[x]
#pragma unroll
#else
#define input_in_line(x) input_of(ARGUMENTS, first, tap_y, x, channel, lanes)
#endif
        for (int tap_x = 0; tap_x < TAPS_X; ++tap_x)
        {
            const Vector weight = weights_of((uint)channel, tap_y * TAPS_X + tap_x);
            UNROLLED(pixel, STRIP)
                sums[pixel] += input_in_line(pixel * STEP_X + tap_x * DILATION_X) * weight;
        }
    }
}

INLINE void process(PARAMETERS, int strip, int channel, int lanes)
{
    const uint strips_per_line = DIVIDE_UP(OUTPUT_WIDTH, STRIP);
    const int x = strip % strips_per_line * STRIP;
    const int first_pixel = strip / strips_per_line * OUTPUT_WIDTH + x;
    Window first = window_of(ARGUMENTS, first_pixel);
    first.x = x * STEP_X - PAD_X;

    Vector sums[STRIP];
    UNROLLED(pixel, STRIP)
        sums[pixel] = 0;

    add_taps(ARGUMENTS, sums, first, channel, lanes);

#define exists(pixel) (OUTPUT_WIDTH % STRIP == 0 || x + (pixel) < OUTPUT_WIDTH)
    Operands operands[STRIP];
    UNROLLED(pixel, STRIP)
        operands[pixel] = fetch_operands(ARGUMENTS, first_pixel + (exists(pixel) ? pixel : 0), channel, lanes);
    UNROLLED(pixel, STRIP)
        if (exists(pixel))
            store_with(ARGUMENTS, sums[pixel], operands[pixel], first_pixel + pixel, channel, lanes);
}
