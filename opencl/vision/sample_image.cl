// Samples a region of a frame for each item, converts its colours, and pads what lies outside.

// These are the values of Sampling.
#define NEAREST 0
#define LINEAR 2
#define AREA 3

// The second and third components may have fewer pixels. Each has a step and a pitch, in elements.
#define chroma_shift layout.s23
#define offset_in(place, column, line) ((Offset)(column)*layout.place.x + (Offset)(line)*layout.place.y)

#define black_luma colour.s0
#define luma_gain colour.s1
#define colours_of_u (float4)(colour.s23, 0, 0)
#define colours_of_v (float4)(0, colour.s45, 0)

// Levels of blue, green and red go from 0 to 255. Those of an 8-bit frame are whole, as they are in OpenCV.
#if DEPTH_BYTES == 1
typedef int4 Levels;
#define to_levels(values) convert_int4((values) + 0.5f)
#else
typedef float4 Levels;
#define to_levels(values) (values)
#endif
// 16-bit YUV is 8-bit YUV with more low bits.
#define LEVELS_PER_UNIT (DEPTH_BYTES == 4 ? 255.0f : DEPTH_BYTES == 1 ? 1.0f : IS_YUV ? 1 / 256.0f : 1 / 257.0f)

// `pixels` are the first and the last that may be read. Beyond them a box repeats its edge, and a warp is padded.
INLINE Levels levels_at(PARAMETERS, int2 wanted, int4 pixels)
{
    const int x = clamp(wanted.x, pixels.s0, pixels.s2), y = clamp(wanted.y, pixels.s1, pixels.s3);
    const int shared_x = x >> chroma_shift.x, shared_y = y >> chroma_shift.y;
    // Only YUV has components that lie differently.
    const Offset offset = offset_in(s45, x, y);
    Levels levels = (Levels)(first[offset], second[IS_YUV ? offset_in(s67, shared_x, shared_y) : offset],
                             third[IS_YUV ? offset_in(s89, shared_x, shared_y) : offset], 0);
#if IS_YUV
    const float4 yuv = convert_float4(levels) * LEVELS_PER_UNIT;
    const float4 colours =
        fmax(yuv.x - black_luma, 0.0f) * luma_gain + (yuv.y - 128) * colours_of_u + (yuv.z - 128) * colours_of_v;
    levels = to_levels(clamp(colours, 0.0f, 255.0f));
#elif DEPTH_BYTES > 1
    levels *= LEVELS_PER_UNIT;
#endif
    return IS_WARPED && (x != wanted.x || y != wanted.y) ? (Levels)PAD_LEVEL : levels;
}

// For a position that is not below -1.
INLINE int2 pixel_before(float2 position)
{
    return convert_int2(position + 1.0f) - 1;
}

INLINE Levels interpolate(PARAMETERS, float2 position, int4 pixels)
{
    const int2 before = pixel_before(position);
    const float2 share = position - convert_float2(before);
    const Levels top_left = levels_at(ARGUMENTS, before, pixels);
    const Levels top_right = levels_at(ARGUMENTS, before + (int2)(1, 0), pixels);
    const Levels bottom_left = levels_at(ARGUMENTS, before + (int2)(0, 1), pixels);
    const Levels bottom_right = levels_at(ARGUMENTS, before + 1, pixels);
#if DEPTH_BYTES == 1
    // Weights have 11 bits, and the sums drop low bits where cv::resize does, so that a model sees the levels that an
    // OpenCV pipeline gives it.
    const int one = 1 << 11;
    const int2 weight = convert_int2(share * one + 0.5f);
    const int4 upper = top_left * (one - weight.x) + top_right * weight.x;
    const int4 lower = bottom_left * (one - weight.x) + bottom_right * weight.x;
    return (((upper >> 4) * (one - weight.y) >> 16) + ((lower >> 4) * weight.y >> 16) + 2) >> 2;
#else
    return mix(mix(top_left, top_right, share.x), mix(bottom_left, bottom_right, share.x), share.y);
#endif
}

// Weighs each pixel by how much of it a box of this size covers.
INLINE Levels average(PARAMETERS, float2 position, float2 size, int4 pixels)
{
    const float2 start = fmax(position + 0.5f - size / 2, convert_float2(pixels.lo - 1));
    const float2 end = fmin(position + 0.5f + size / 2, convert_float2(pixels.hi + 2));
    const int2 first_pixel = pixel_before(start);
    float4 sum = 0;
    float total = 0;
    for (int y = first_pixel.y; y < end.y; ++y)
        for (int x = first_pixel.x; x < end.x; ++x)
        {
            const float2 covered = fmin(end, (float2)(x + 1, y + 1)) - fmax(start, (float2)(x, y));
            sum += covered.x * covered.y * convert_float4(levels_at(ARGUMENTS, (int2)(x, y), pixels));
            total += covered.x * covered.y;
        }
    return total > 0 ? to_levels(sum / total) : levels_at(ARGUMENTS, first_pixel, pixels);
}

INLINE Levels sample(PARAMETERS, float16 region, float2 position)
{
    const float4 bounds = region.region_bounds;
    const int4 pixels = (int4)(convert_int2(bounds.lo), convert_int2(ceil(bounds.hi)) - 1);
#if SAMPLING == LINEAR
    return interpolate(ARGUMENTS, position, pixels);
#elif SAMPLING == AREA
    return average(ARGUMENTS, position, (float2)(length(region.s03), length(region.s14)), pixels);
#else
    // cv::resize's plain nearest takes the pixel under a sample's corner. The nudge settles exact ties as it does.
    const float2 nudge = 0x1p-10f;
    const float2 back = SAMPLING == NEAREST && !IS_WARPED ? region.s04 / 2 : 0;
    return levels_at(ARGUMENTS, pixel_before(fmax(position + 0.5f - back + nudge, -1.0f)), pixels);
#endif
}

INLINE void process(PARAMETERS, int pixel, int channel, int lanes)
{
    const uint row = (uint)pixel / WIDTH;
    const uint item = IS_CROPPED ? row / HEIGHT : 0;
    const float16 region = load_region(item);
    const float2 in_input = (float2)(pixel - row * WIDTH, row - item * HEIGHT);
    const float2 position = position_in_frame(region, in_input);

    // A warp blends into its padding over one pixel. A position that is not a number is never inside.
    const float4 bounds = region.region_bounds;
    const float margin = IS_WARPED ? 0.5f : 0;
    int2 inside = position + 0.5f > bounds.lo - margin && position + 0.5f < bounds.hi + margin && bounds.lo < bounds.hi;
    if (IS_WARPED)
        inside &= in_input + 0.5f > region.region_margins.lo &&
                  in_input + 0.5f < (float2)(WIDTH, HEIGHT) - region.region_margins.hi;
    float4 levels = PAD_LEVEL;
    if (inside.x && inside.y)
        levels = convert_float4(sample(ARGUMENTS, region, position));

    if (COLUMNS == 1)
        levels = convert_float4(to_levels((float4)dot(levels, (float4)(0.114f, 0.587f, 0.299f, 0))));
    store(SWAP_RED_BLUE ? levels.zyxw : levels, pixel, 0, COLUMNS);
}
