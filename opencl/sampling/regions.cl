// Divides each region into bins, and pools a grid of samples in each bin.

#define corner_of(region, index) load_one_regions((region)*REGIONS_STRIDE_0 + (index)*REGIONS_STRIDE_1)

// The samples of a bin along one axis. Only those from `first` to before `end` need a visit.
typedef struct
{
    Scalar start, step, count;
    int first, end;
} Samples;

INLINE Samples samples_of(Scalar low, Scalar high, int bin, int bins, int length)
{
    const Scalar bin_size = (SPANS_A_PIXEL && high - low < 1 ? 1 : high - low) / bins;
    const Scalar count = SAMPLING_RATIO > 0 ? SAMPLING_RATIO : ceil(bin_size);
    Samples samples = {low + bin * bin_size, bin_size / count, count, 0, convert_int_sat(count)};
    if (SAMPLING_RATIO == 0)
    {
        // A huge region must not take for ever. Samples outside the image are all zero, so one on each side will do.
        samples.first = max(convert_int_sat((-1 - samples.start) / samples.step - 2), 0);
        samples.end = min(convert_int_sat((length - samples.start) / samples.step + 2), samples.end);
    }
    return samples;
}

INLINE Scalar coordinate_of(Samples samples, int index)
{
    return samples.start + (index + 0.5f) * samples.step;
}

INLINE Vector sample_at(PARAMETERS, int plane, Scalar y, Scalar x, int lanes)
{
    if (!(y >= -1 && y <= HEIGHT && x >= -1 && x <= WIDTH))
        return 0;
    const Taps down = taps_at(clamp(y, (Scalar)0, (Scalar)(HEIGHT - 1)), HEIGHT);
    const Taps across = taps_at(clamp(x, (Scalar)0, (Scalar)(WIDTH - 1)), WIDTH);
    return interpolate(ARGUMENTS, plane, down, across, lanes, KEEPS_LARGEST);
}

INLINE void process(PARAMETERS, int row, int channel, int lanes)
{
    const int region = row / BINS_ACROSS / BINS_DOWN;
    const int owner = clamp((long)load_one_owners(region * OWNERS_STRIDE_0), 0L, (long)BATCH - 1);
    const int plane = owner * IMAGE_STRIDE_0 + channel * IMAGE_STRIDE_1;
    const Samples across =
        samples_of(corner_of(region, 0), corner_of(region, 2), row % BINS_ACROSS, BINS_ACROSS, WIDTH);
    const Samples down =
        samples_of(corner_of(region, 1), corner_of(region, 3), row / BINS_ACROSS % BINS_DOWN, BINS_DOWN, HEIGHT);

    const bool has_samples = down.first < down.end && across.first < across.end;
    Vector pooled = KEEPS_LARGEST && has_samples ? -INFINITY : 0;
    for (int y = down.first; y < down.end; ++y)
        for (int x = across.first; x < across.end; ++x)
        {
            const Vector sample = sample_at(ARGUMENTS, plane, coordinate_of(down, y), coordinate_of(across, x), lanes);
            pooled = KEEPS_LARGEST ? LARGER(pooled, sample) : pooled + sample;
        }
    store(KEEPS_LARGEST || !has_samples ? pooled : pooled / (down.count * across.count), row, channel, lanes);
}
