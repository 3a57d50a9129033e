// Turns each row of a table of crops into a region.

// These are the values of CropStyle::Kind and of ImageFit.
#define BOXES 0
#define TURNED_BOXES 1
#define TRANSFORMS 2
#define LETTERBOX 1
#define CENTER_CROP 2

#define given(column) load_one_table(item* TABLE_STRIDE_0 + (column)*TABLE_STRIDE_1)
#define given_pair(column) (float2)(given(column), given((column) + 1))
#define box_scale numbers[0]
#define crop_fraction numbers[1]
#define target_point(point) vload2(1 + (point), numbers)

// Moves by `across` and `down` for each pixel of the input.
INLINE float16 region_from(float2 across, float2 down, float2 start, float4 bounds)
{
    return (float16)(across.x, down.x, start.x, across.y, down.y, start.y, 0, 0, bounds, (float4)0);
}

INLINE float16 inverse_of(float2 across, float2 down, float2 start, float4 bounds)
{
    const float determinant = across.x * down.y - across.y * down.x;
    const float2 back_across = (float2)(down.y, -across.y) / determinant;
    const float2 back_down = (float2)(-down.x, across.x) / determinant;
    return region_from(back_across, back_down, -start.x * back_across - start.y * back_down, bounds);
}

INLINE float16 region_of_box(PARAMETERS, int item, float4 bounds)
{
    const float2 input_size = (float2)(WIDTH, HEIGHT);
    const float2 size = given_pair(2) * box_scale;
    float2 step = size / input_size;
    if (FIT == LETTERBOX)
        step = fmax(step.x, step.y);
    if (FIT == CENTER_CROP)
        step = fmin(step.x, step.y) * crop_fraction;

#if KIND == BOXES
    const float2 centre = given_pair(0) + given_pair(2) / 2 - 0.5f;
    const float2 along = (float2)(1, 0);
    bounds = (float4)(fmax(bounds.lo, centre + 0.5f - size / 2), fmin(bounds.hi, centre + 0.5f + size / 2));
#else
    const float2 centre = given_pair(0);
    const float2 along = (float2)(cospi(given(4) / 180), sinpi(given(4) / 180));
#endif
    if (!(size.x > 0 && size.y > 0))
        bounds = 0;
    const float2 across = along * step.x;
    const float2 down = (float2)(-along.y, along.x) * step.y;
    const float2 centre_in_input = (FIT == LETTERBOX && !IS_CENTERED ? size / step : input_size) / 2 - 0.5f;
    float16 region = region_from(across, down, centre - centre_in_input.x * across - centre_in_input.y * down, bounds);
    // An upright box has its bounds for that.
    if (KIND == TURNED_BOXES && FIT == LETTERBOX)
    {
        const float2 spare = input_size - size / step;
        region.region_margins = IS_CENTERED ? spare.xyxy / 2 : (float4)(0, 0, spare);
    }
    return region;
}

// The similarity transform that leaves the least squared error.
INLINE float16 region_of_keypoints(PARAMETERS, int item, float4 bounds)
{
    float2 mean = 0, target_mean = 0;
    for (int point = 0; point < POINTS; ++point)
    {
        mean += given_pair(point * POINT_COLUMNS) / POINTS;
        target_mean += target_point(point) / POINTS;
    }
    float2 turn = 0;
    float spread = 0;
    for (int point = 0; point < POINTS; ++point)
    {
        const float2 from = given_pair(point * POINT_COLUMNS) - mean;
        const float2 to = target_point(point) - target_mean;
        turn += (float2)(dot(from, to), from.x * to.y - from.y * to.x);
        spread += dot(from, from);
    }
    const float2 across = turn / spread;
    const float2 down = (float2)(-across.y, across.x);
    return inverse_of(across, down, target_mean - mean.x * across - mean.y * down, bounds);
}

INLINE void compute_tile(PARAMETERS, int item)
{
    const float4 frame = (float4)(0, 0, layout.s0, layout.s1);
#if KIND == BOXES || KIND == TURNED_BOXES
    const float16 region = region_of_box(ARGUMENTS, item, frame);
#elif KIND == TRANSFORMS
    const float16 region =
        inverse_of((float2)(given(0), given(3)), (float2)(given(1), given(4)), (float2)(given(2), given(5)), frame);
#else
    const float16 region = region_of_keypoints(ARGUMENTS, item, frame);
#endif
    if (get_local_id(0) == 0)
        vstore16(region, item, output);
}
