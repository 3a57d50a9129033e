// What an input shows of a frame, in 16 floats. In a position, whole numbers are the centres of pixels.

// The first six are a 2x3 matrix from positions in the input to positions in the frame.
// The left, top, right and bottom edges of the pixels that may be read.
#define region_bounds s89ab
// How much of a warped input is padding, at each of those edges.
#define region_margins scdef

#define load_four(name, first)                                                                                         \
    (float4)(load_one_##name(first), load_one_##name((first) + 1), load_one_##name((first) + 2),                       \
             load_one_##name((first) + 3))
#define load_region(item)                                                                                              \
    (float16)(load_four(regions, (item)*REGIONS_STRIDE_0), load_four(regions, (item)*REGIONS_STRIDE_0 + 4),            \
              load_four(regions, (item)*REGIONS_STRIDE_0 + 8), load_four(regions, (item)*REGIONS_STRIDE_0 + 12))

INLINE float2 position_in_frame(float16 region, float2 position)
{
    return region.s03 * position.x + region.s14 * position.y + region.s25;
}
