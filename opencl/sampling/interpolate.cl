// Reads a vector of channels between the pixels of `image`, which has AXES spatial axes.

// The values of OUTSIDE.
#define ZEROS 0
#define BORDER 1
#define MIRROR_AT_PIXEL_CENTRE 2
#define MIRROR_AT_EDGE 3

#if AXES == 2
#define ROW_STRIDE IMAGE_STRIDE_2
#define PIXEL_STRIDE IMAGE_STRIDE_3
#else
#define ROW_STRIDE IMAGE_STRIDE_3
#define PIXEL_STRIDE IMAGE_STRIDE_4
#endif

#define NO_PIXEL (-1)

// The pixels along one axis that a sample is made of.
typedef struct
{
    int pixels[TAPS];
    Scalar weights[TAPS];
} Taps;

INLINE int pixel_for(int position, int length)
{
    if (OUTSIDE == ZEROS)
        return position >= 0 && position < length ? position : NO_PIXEL;
    if (OUTSIDE == BORDER)
        return clamp(position, 0, length - 1);
    const uint repeats_edge = OUTSIDE == MIRROR_AT_EDGE;
    const uint period = max(2 * (length - 1 + repeats_edge), 1u);
    const uint phase = (abs(position) - (position < 0 ? repeats_edge : 0)) % period;
    return phase < length ? phase : period - repeats_edge - phase;
}

INLINE Scalar weight_at(Scalar distance)
{
    if (TAPS < 4)
        return TAPS == 1 ? 1 : 1 - distance;
    // Keys's cubic.
    const Scalar a = -0.75f;
    return distance <= 1 ? ((a + 2) * distance - (a + 3)) * distance * distance + 1
                         : a * (distance - 1) * (distance - 2) * (distance - 2);
}

INLINE Taps taps_at(Scalar coordinate, int length)
{
    // Any coordinate, even a NaN, must give an int.
    const Scalar farthest = 1 << 30;
    coordinate = coordinate > -farthest ? (coordinate < farthest ? coordinate : farthest) : -farthest;
    const Scalar whole = TAPS == 1 ? rint(coordinate) : floor(coordinate);
    Taps taps;
    UNROLLED(tap, TAPS)
    {
        const int step = tap - (TAPS - 1) / 2;
        taps.pixels[tap] = pixel_for((int)whole + step, length);
        taps.weights[tap] = weight_at(step > 0 ? step - (coordinate - whole) : (coordinate - whole) - step);
    }
    return taps;
}

INLINE Vector load_channels(PARAMETERS, int offset, int lanes)
{
    Scalar channels[LANES];
    UNROLLED(lane, LANES)
        channels[lane] = lane < lanes ? load_one_image(offset + lane * IMAGE_STRIDE_1) : 0;
    return LOAD_LANES(channels);
}

// The sum of the weighted taps in the plane at `plane`, or the largest of them.
INLINE Vector interpolate(PARAMETERS, int plane, Taps down, Taps across, int lanes, bool keeps_largest)
{
    Vector result = keeps_largest ? -INFINITY : 0;
    UNROLLED(y, TAPS)
        UNROLLED(x, TAPS)
            if (OUTSIDE != ZEROS || (down.pixels[y] != NO_PIXEL && across.pixels[x] != NO_PIXEL))
            {
                const int offset = plane + down.pixels[y] * ROW_STRIDE + across.pixels[x] * PIXEL_STRIDE;
                const Vector term = down.weights[y] * across.weights[x] * load_channels(ARGUMENTS, offset, lanes);
                result = keeps_largest ? LARGER(result, term) : result + term;
            }
    return result;
}
