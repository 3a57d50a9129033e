// Depthwise convolution. An item is one vector of channels in STRIP neighbouring pixels, which share their weights.

INLINE void add_taps(PARAMETERS, Vector* sums, Window first, int channel, int lanes, bool near_edge)
{
    const int panel = channel * TAPS;
#if TAPS <= 9
#pragma unroll
#endif
    for (int tap_y = 0; tap_y < TAPS_Y; ++tap_y)
    {
        if (!is_inside_y(first, tap_y))
            continue;
#if TAPS_X <= 7
#pragma unroll
#endif
        for (int tap_x = 0; tap_x < TAPS_X; ++tap_x)
        {
            const Vector weight = load_weights(panel + (tap_y * TAPS_X + tap_x) * LANES);
            const int tap = first.offset + tap_offset(tap_y, tap_x) + channel * INPUT_COLUMN_STRIDE;
            UNROLLED(pixel, STRIP)
                if (!near_edge || (uint)(first.x + pixel * STEP_X + tap_x * DILATION_X) < INPUT_LENGTH_X)
                    sums[pixel] += load_input(tap + pixel * STEP_X * INPUT_STRIDE_X, lanes) * weight;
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

    // On a GPU, neighbours that took different paths would each wait for both.
    const int last_x = first.x + (STRIP - 1) * STEP_X + (TAPS_X - 1) * DILATION_X;
    if (IS_CPU && first.x >= 0 && last_x < INPUT_LENGTH_X)
        add_taps(ARGUMENTS, sums, first, channel, lanes, false);
    else
        add_taps(ARGUMENTS, sums, first, channel, lanes, true);

    UNROLLED(pixel, STRIP)
        if (OUTPUT_WIDTH % STRIP == 0 || x + pixel < OUTPUT_WIDTH)
            store(sums[pixel], first_pixel + pixel, channel, lanes);
}
