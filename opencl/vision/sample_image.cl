// Resizes an 8-bit frame bilinearly into its place in the input, and pads the rest.

#define frame_size geometry.s01
#define placed_size geometry.s23
#define placed_corner geometry.s45
#define frame_channels geometry.s6
#define frame_pitch geometry.s7

INLINE int4 blue_green_red(PARAMETERS, int x, int y)
{
    __global const uchar* pixel = frame + y * frame_pitch + x * frame_channels;
    const int next_channel = frame_channels > 1;
    return (int4)(pixel[0], pixel[next_channel], pixel[2 * next_channel], 0);
}

// Weights have 11 bits, and the sums drop low bits where cv::resize does, so that a model sees the grey levels that
// an OpenCV pipeline gives it.
INLINE int4 interpolate(PARAMETERS, int2 position)
{
    const int one = 1 << 11;
    const float2 scale = convert_float2(frame_size) / convert_float2(placed_size);
    const float2 source = (convert_float2(position) + 0.5f) * scale - 0.5f;
    const int2 before = convert_int2(source + 1.0f) - 1;
    const int2 weight = convert_int2((source - convert_float2(before)) * one + 0.5f);
    const int2 first = clamp(before, (int2)0, frame_size - 1);
    const int2 second = min(before + 1, frame_size - 1);

    const int4 upper = blue_green_red(ARGUMENTS, first.x, first.y) * (one - weight.x) +
                       blue_green_red(ARGUMENTS, second.x, first.y) * weight.x;
    const int4 lower = blue_green_red(ARGUMENTS, first.x, second.y) * (one - weight.x) +
                       blue_green_red(ARGUMENTS, second.x, second.y) * weight.x;
    const int4 quarters = ((upper >> 4) * (one - weight.y) >> 16) + ((lower >> 4) * weight.y >> 16);
    return (quarters + 2) >> 2;
}

INLINE void process(PARAMETERS, int pixel, int channel, int lanes)
{
    const int2 position = (int2)((uint)pixel % WIDTH, (uint)pixel / WIDTH) - placed_corner;
    float4 levels = PAD_LEVEL;
    if (position.x >= 0 && position.y >= 0 && position.x < placed_size.x && position.y < placed_size.y)
        levels = convert_float4(interpolate(ARGUMENTS, position));

    if (COLUMNS == 1)
        levels = rint(dot(levels, (float4)(0.114f, 0.587f, 0.299f, 0)));
    store(SWAP_RED_BLUE ? levels.zyxw : levels, pixel, 0, COLUMNS);
}
