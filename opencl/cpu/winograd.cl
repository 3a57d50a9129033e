// A 3x3 convolution by Winograd's F(4x4, 3x3): 36 products for a square of 16 pixels, in place of 144. A tile is some
// squares by some panels of filters. The weights are transformed here, a chunk of channels at a time, since four times
// as many would take longer to read.
//
// The points are 0, +-NEAR, +-FAR and infinity. They lose fewer digits than the usual 1 and 2.

#define NEAR M_SQRT1_2_F
#define FAR M_SQRT2_F
#define POINTS 6
#define PRODUCTS (POINTS * POINTS)
#define PANEL_VECTORS (PANEL_FILTERS / LANES)
#define CHUNK_VECTORS (CHUNK_CHANNELS / LANES)
#define CHUNKS (PADDED_CHANNELS / CHUNK_CHANNELS)
#define FOR_EACH_VECTOR UNROLLED(vector, PANEL_VECTORS)

// Each ends in a spare vector, so that neighbouring products do not compete for one set of the cache.
typedef __local Vector Inputs[PRODUCTS][TILE_SQUARES * CHUNK_VECTORS + 1];
typedef __local Vector Totals[PRODUCTS][TILE_SQUARES * PANEL_VECTORS + 1];
typedef __local Vector LineOfWeights[POINTS][CHUNK_CHANNELS + 1][PANEL_VECTORS];

INLINE void transform_inputs(const Vector* from, int step, Vector* to)
{
    const Vector a = from[0], b = from[step], c = from[2 * step], d = from[3 * step], e = from[4 * step];
    const Vector near_even = e - 2.0f * c, near_odd = d - 2.0f * b, far_even = e - 0.5f * c, far_odd = d - 0.5f * b;
    to[0] = a + e - 2.5f * c;
    to[1] = near_even + NEAR * near_odd;
    to[2] = near_even - NEAR * near_odd;
    to[3] = far_even + FAR * far_odd;
    to[4] = far_even - FAR * far_odd;
    to[5] = b + from[5 * step] - 2.5f * d;
}

// It also divides by what the weights' transform leaves out.
INLINE void transform_totals(const Vector* from, int step, Vector* to)
{
    const Vector near_sum = (from[step] + from[2 * step]) * (-1.0f / 3), near_gap = from[step] - from[2 * step];
    const Vector far_sum = (from[3 * step] + from[4 * step]) * (1.0f / 6), far_gap = from[3 * step] - from[4 * step];
    to[0] = from[0] + near_sum + far_sum;
    to[1] = near_gap * (-NEAR / 3) + far_gap * (FAR / 6);
    to[2] = near_sum * 0.5f + far_sum * 2.0f;
    to[3] = from[5 * step] + near_gap * (-NEAR / 6) + far_gap * (FAR / 3);
}

// A square's top left output pixel: its coordinates, and its row in the output.
typedef struct
{
    int x;
    int y;
    int pixel;
} Place;

INLINE Place place_of(PARAMETERS, uint square)
{
    const uint across = DIVIDE_UP(OUTPUT_WIDTH, 4), down = DIVIDE_UP(OUTPUT_HEIGHT, 4);
    const int x = square % across * 4, y = square / across % down * 4;
    const Place place = {x, y, (square / across / down * OUTPUT_HEIGHT + y) * OUTPUT_WIDTH + x};
    return place;
}

INLINE void read_square(PARAMETERS, Inputs* inputs, int square, int slot)
{
    const Place place = place_of(ARGUMENTS, square);
    const Offset origin = window_of(ARGUMENTS, place.pixel).offset;
    // What lies outside the image reads zeros.
    __global const float* sources[POINTS][POINTS];
    UNROLLED(y, POINTS)
        UNROLLED(x, POINTS)
            sources[y][x] = (uint)(place.y + y - PAD_Y) < INPUT_LENGTH_Y & (uint)(place.x + x - PAD_X) < INPUT_LENGTH_X
                                ? input + origin + tap_offset(y, x)
                                : zeros;
#pragma unroll 1
    for (int channel = 0; channel < PADDED_CHANNELS; channel += LANES)
    {
        Vector lines[POINTS][POINTS];
        UNROLLED(y, POINTS)
        {
            Vector line[POINTS];
            UNROLLED(x, POINTS)
                line[x] = read_float(sources[y][x] + channel, 1, LANES_BEFORE(GROUP_CHANNELS, channel), false);
            transform_inputs(line, 1, lines[y]);
        }
        UNROLLED(x, POINTS)
        {
            Vector column[POINTS];
            transform_inputs(&lines[0][x], POINTS, column);
            UNROLLED(y, POINTS)
                inputs[channel / CHUNK_CHANNELS][y * POINTS + x]
                      [slot * CHUNK_VECTORS + channel / LANES % CHUNK_VECTORS] = column[y];
        }
    }
}

// One of the six values that three taps become. Those for the near points are doubled.
INLINE Vector transformed_taps(Vector first, Vector second, Vector third, int point)
{
    const Vector even = first + third + (point < 3 ? first : third);
    return point == 0 ? first : point == 5 ? third : point % 2 == 1 ? even + FAR * second : even - FAR * second;
}

// Line `y` of the transform of one vector of filters in one channel.
INLINE void transform_weights(__global const Vector* taps, int y, Vector* line)
{
    Vector across[3];
    UNROLLED(x, 3)
        across[x] =
            transformed_taps(taps[x * PANEL_VECTORS], taps[(3 + x) * PANEL_VECTORS], taps[(6 + x) * PANEL_VECTORS], y);
    UNROLLED(x, POINTS)
        line[x] = transformed_taps(across[0], across[1], across[2], x);
}

#if KEEPS_WEIGHTS_IN_REGISTERS
// With few squares, it is not worth storing the transformed weights.
INLINE void multiply_line(Inputs inputs, __global const Vector* chunk, LineOfWeights unused, Totals totals, int y,
                          int squares, bool is_first)
{
#pragma unroll 1
    for (int slot = 0; slot < squares; slot += BLOCK_SQUARES)
    {
        Vector sums[POINTS][BLOCK_SQUARES];
        UNROLLED(x, POINTS)
            UNROLLED(square, BLOCK_SQUARES)
                sums[x][square] = is_first ? 0 : totals[y * POINTS + x][slot + square];
#pragma unroll 1
        for (long channel = 0; channel < CHUNK_CHANNELS; ++channel)
        {
            // Between them, the lines fetch the next chunk.
            fetch_ahead(chunk + (CHUNK_CHANNELS + channel) * TAPS + y);
            if (y < TAPS - POINTS)
                fetch_ahead(chunk + (CHUNK_CHANNELS + channel) * TAPS + POINTS + y);
            Vector line[POINTS];
            transform_weights(chunk + channel * TAPS, y, line);
            UNROLLED(x, POINTS)
                UNROLLED(square, BLOCK_SQUARES)
                    sums[x][square] +=
                        ((__local const float*)inputs[y * POINTS + x])[(slot + square) * CHUNK_CHANNELS + channel] *
                        line[x];
        }
        UNROLLED(x, POINTS)
            UNROLLED(square, BLOCK_SQUARES)
                totals[y * POINTS + x][slot + square] = sums[x][square];
    }
}
#else
INLINE void multiply_block(__local const float* inputs, __local const Vector* factors, __local Vector* totals,
                           bool is_first, __global const float* ahead)
{
    Vector sums[BLOCK_SQUARES][PANEL_VECTORS];
    UNROLLED(square, BLOCK_SQUARES)
        FOR_EACH_VECTOR
        {
            sums[square][vector] = 0;
        }
#pragma unroll 2
    for (long channel = 0; channel < CHUNK_CHANNELS; ++channel)
    {
        if (channel % 2 == 0)
            fetch_ahead(ahead + channel * PANEL_FILTERS / 4);
        UNROLLED(square, BLOCK_SQUARES)
            FOR_EACH_VECTOR
            {
                sums[square][vector] +=
                    inputs[square * CHUNK_CHANNELS + channel] * factors[channel * PANEL_VECTORS + vector];
            }
    }
    if (!is_first)
        UNROLLED(square, BLOCK_SQUARES)
            FOR_EACH_VECTOR
            {
                sums[square][vector] += totals[square * PANEL_VECTORS + vector];
            }
    UNROLLED(square, BLOCK_SQUARES)
        FOR_EACH_VECTOR
        {
            totals[square * PANEL_VECTORS + vector] = sums[square][vector];
        }
}

INLINE void multiply_line(Inputs inputs, __global const Vector* chunk, LineOfWeights stored, Totals totals, int y,
                          int squares, bool is_first)
{
#pragma unroll 1
    for (int channel = 0; channel < CHUNK_CHANNELS; ++channel)
        FOR_EACH_VECTOR
        {
            Vector line[POINTS];
            transform_weights(chunk + channel * TAPS * PANEL_VECTORS + vector, y, line);
            UNROLLED(x, POINTS)
                stored[x][channel][vector] = line[x];
        }
#pragma unroll 1
    for (int x = 0; x < POINTS; ++x)
    {
        // Between them, the products fetch the next chunk.
        const int product = y * POINTS + x;
        __global const float* ahead =
            (__global const float*)chunk + (PRODUCTS + product) * CHUNK_CHANNELS * PANEL_FILTERS / 4;
#pragma unroll 1
        for (int slot = 0; slot < squares; slot += BLOCK_SQUARES)
            multiply_block((__local const float*)&inputs[product][slot * CHUNK_VECTORS], stored[x][0],
                           &totals[product][slot * PANEL_VECTORS], is_first, ahead);
    }
}
#endif

INLINE void multiply_panel(PARAMETERS, Inputs* inputs, LineOfWeights stored, Totals totals, int panel, int squares)
{
#pragma unroll 1
    for (int chunk = 0; chunk < CHUNKS; ++chunk)
    {
        __global const float* own = weights + ((long)panel * CHUNKS + chunk) * CHUNK_CHANNELS * TAPS * PANEL_FILTERS;
        UNROLLED(y, POINTS)
            multiply_line(inputs[chunk], (__global const Vector*)own, stored, totals, y, squares, chunk == 0);
    }
}

INLINE void write_square(PARAMETERS, Totals totals, int square, int slot, int filter)
{
    const Place place = place_of(ARGUMENTS, square);
    Vector columns[POINTS][4];
    UNROLLED(x, POINTS)
    {
        Vector column[POINTS];
        UNROLLED(y, POINTS)
            column[y] = totals[y * POINTS + x][slot * PANEL_VECTORS + filter / LANES % PANEL_VECTORS];
        transform_totals(column, 1, columns[x]);
    }
    UNROLLED(y, 4)
    {
        Vector line[4];
        transform_totals(&columns[0][y], 4, line);
        UNROLLED(x, 4)
            if ((OUTPUT_HEIGHT % 4 == 0 || place.y + y < OUTPUT_HEIGHT) &&
                (OUTPUT_WIDTH % 4 == 0 || place.x + x < OUTPUT_WIDTH))
                store(line[x], place.pixel + y * OUTPUT_WIDTH + x, filter, LANES_BEFORE(GROUP_FILTERS, filter));
    }
}

INLINE void compute_tile(PARAMETERS, int tile)
{
    Inputs* inputs = (Inputs*)scratch;
    Totals* totals = (Totals*)(inputs + CHUNKS);
    LineOfWeights* line = (LineOfWeights*)(totals + 1);

    const int first_square = tile / PANEL_TILES * TILE_SQUARES;
    const int squares = SMALLER(SQUARES - first_square, TILE_SQUARES);
    // The last square fills up the last block.
#pragma unroll 1
    for (int slot = 0; slot < DIVIDE_UP(squares, BLOCK_SQUARES) * BLOCK_SQUARES; ++slot)
        read_square(ARGUMENTS, inputs, first_square + SMALLER(slot, squares - 1), slot);

    const int panel_tile = tile % PANEL_TILES;
#pragma unroll 1
    for (int panel = panel_tile * PANELS_PER_GROUP / PANEL_TILES;
         panel < (panel_tile + 1) * PANELS_PER_GROUP / PANEL_TILES; ++panel)
    {
        multiply_panel(ARGUMENTS, inputs, *line, *totals, panel, squares);
#pragma unroll 1
        for (int slot = 0; slot < squares; ++slot)
#pragma unroll 1
            for (int filter = panel * PANEL_FILTERS; filter < SMALLER((panel + 1) * PANEL_FILTERS, GROUP_FILTERS);
                 filter += LANES)
                write_square(ARGUMENTS, *totals, first_square + slot, slot, filter);
    }
}
