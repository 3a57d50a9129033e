// The portable convolution: one output for each item, with one to three spatial axes and any strides.

#define position(axis) (coordinate_##axis(row, column) * STEP_##axis - PAD_##axis + tap_##axis * DILATION_##axis)
#define FOR_EACH_TAP_INSIDE(axis)                                                                                      \
    for (int tap_##axis = 0; tap_##axis < TAPS_##axis; ++tap_##axis)                                                   \
        if (position(axis) >= 0 && position(axis) < LENGTH_##axis)

INLINE void process(PARAMETERS, int row, int column, int lanes)
{
    const int first_channel = column / GROUP_COLUMNS * GROUP_CHANNELS;
    const int image = coordinate_0(row, column) * INPUT_STRIDE_0 + first_channel * INPUT_STRIDE_1;
    Scalar sum = 0;
    FOR_EACH_TAP_INSIDE(2)
#if RANK > 3
        FOR_EACH_TAP_INSIDE(3)
#endif
#if RANK > 4
            FOR_EACH_TAP_INSIDE(4)
#endif
            {
                int pixel = image + position(2) * INPUT_STRIDE_2;
                int tap = column * WEIGHTS_STRIDE_0 + tap_2 * WEIGHTS_STRIDE_2;
#if RANK > 3
                pixel += position(3) * INPUT_STRIDE_3;
                tap += tap_3 * WEIGHTS_STRIDE_3;
#endif
#if RANK > 4
                pixel += position(4) * INPUT_STRIDE_4;
                tap += tap_4 * WEIGHTS_STRIDE_4;
#endif
                for (int channel = 0; channel < GROUP_CHANNELS; ++channel)
                    sum += load_one_input(pixel + channel * INPUT_STRIDE_1) *
                           load_one_weights(tap + channel * WEIGHTS_STRIDE_1);
            }
    store(sum, row, column, lanes);
}
