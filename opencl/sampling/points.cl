// Samples each image of a batch at its own POINTS points.

INLINE void process(PARAMETERS, int row, int channel, int lanes)
{
    const int item = (uint)row / POINTS;
    const int point = item * POINTS_STRIDE_0 + (row - item * POINTS) * POINTS_STRIDE_1;
    const int origin = item * IMAGE_STRIDE_0 + channel * IMAGE_STRIDE_1;
    const Taps across = taps_at(load_one_points(point), WIDTH);
    const Taps down = taps_at(load_one_points(point + POINTS_STRIDE_2), HEIGHT);
#if AXES == 2
    const Vector sample = interpolate(ARGUMENTS, origin, down, across, lanes, false);
#else
    const Taps deep = taps_at(load_one_points(point + 2 * POINTS_STRIDE_2), DEPTH);
    Vector sample = 0;
    for (int z = 0; z < TAPS; ++z)
        if (deep.pixels[z] != NO_PIXEL)
            sample += deep.weights[z] *
                      interpolate(ARGUMENTS, origin + deep.pixels[z] * IMAGE_STRIDE_2, down, across, lanes, false);
#endif
    store(sample, row, channel, lanes);
}
