// Convolution and matrix product for any GPU, with vectors of four. A work-group takes its tile through local memory
// TILE_DEPTH at a time, and fetches the next slab into registers while it multiplies this one.

#define DEPTH_VECTORS (TILE_DEPTH / LANES)
#define FILTER_VECTORS (TILE_FILTERS / LANES)
#define INPUT_PITCH (DEPTH_VECTORS + 1)
#define ITEMS_ACROSS (FILTER_VECTORS / ITEM_VECTORS)
#define ITEMS_DOWN (TILE_PIXELS / ITEM_PIXELS)
#define INPUT_FETCHES (TILE_PIXELS * DEPTH_VECTORS / GROUP_SIZE)
#define WEIGHT_FETCHES (TILE_DEPTH * FILTER_VECTORS / GROUP_SIZE)

// Not yet converted, which would wait for them.
typedef struct
{
    InputBits inputs[INPUT_FETCHES];
    FilterBits filters[WEIGHT_FETCHES];
} Fetched;

INLINE Fetched fetch(PARAMETERS, const Source* sources, int group, int first_filter, int first_depth)
{
    const uint item = get_local_id(0);
    Fetched fetched;
    UNROLLED(i, INPUT_FETCHES)
        fetched.inputs[i] = input_vector(ARGUMENTS, sources[i], group, first_depth + item % DEPTH_VECTORS * LANES);
    UNROLLED(i, WEIGHT_FETCHES)
        fetched.filters[i] = filter_vector(ARGUMENTS, group, first_filter + item % FILTER_VECTORS * LANES,
                                           first_depth + (item + i * GROUP_SIZE) / FILTER_VECTORS);
    return fetched;
}

typedef float4 Sums[ITEM_PIXELS][ITEM_VECTORS];
#define FOR_EACH_SUM                                                                                                   \
    UNROLLED(p, ITEM_PIXELS)                                                                                           \
        UNROLLED(v, ITEM_VECTORS)

INLINE void add_run(__local const Staged* inputs, __local const Staged* filters, Sums sums)
{
    Products products[ITEM_PIXELS][ITEM_VECTORS];
    FOR_EACH_SUM
    {
        products[p][v] = products_after(sums[p][v]);
    }
    UNROLLED(step, RUN_DEPTH / LANES)
        UNROLLED(v, ITEM_VECTORS)
            UNROLLED(p, ITEM_PIXELS)
                products[p][v] =
                    add_products(products[p][v], inputs[p * ITEMS_DOWN * INPUT_PITCH + step],
                                 filters + step * LANES * FILTER_VECTORS + v * ITEMS_ACROSS, FILTER_VECTORS);
    FOR_EACH_SUM
    {
        sums[p][v] = sums_with(sums[p][v], products[p][v]);
    }
}

INLINE void compute_tile(PARAMETERS, int tile)
{
    __local Staged* shared_inputs = (__local Staged*)scratch;
    __local Staged* shared_filters = shared_inputs + TILE_PIXELS * INPUT_PITCH;

    const uint filter_tiles = DIVIDE_UP(GROUP_FILTERS, TILE_FILTERS);
    const int first_filter = tile % filter_tiles * TILE_FILTERS;
    const uint pixel_tiles = DIVIDE_UP(GROUP_ROWS, TILE_PIXELS);
    const int group = GROUPS == 1 ? 0 : tile / (filter_tiles * pixel_tiles);
    const int first_pixel = (tile / filter_tiles - group * pixel_tiles) * TILE_PIXELS;
    const uint item = get_local_id(0);
    const int across = item % ITEMS_ACROSS, down = item / ITEMS_ACROSS;

    Source sources[INPUT_FETCHES];
    UNROLLED(i, INPUT_FETCHES)
    {
        const int pixel = first_pixel + (item + i * GROUP_SIZE) / DEPTH_VECTORS;
        sources[i] = source_of(ARGUMENTS, first_row_of(group) + min(pixel, GROUP_ROWS - 1));
    }
    Sums sums;
    FOR_EACH_SUM
    {
        sums[p][v] = 0;
    }

    Fetched fetched = fetch(ARGUMENTS, sources, group, first_filter, 0);
#pragma unroll 1
    for (int depth = 0; depth < DEPTH; depth += TILE_DEPTH)
    {
        UNROLLED(i, INPUT_FETCHES)
        {
            shared_inputs[(item + i * GROUP_SIZE) / DEPTH_VECTORS * INPUT_PITCH + item % DEPTH_VECTORS] =
                staged_input(fetched.inputs[i]);
        }
        UNROLLED(i, WEIGHT_FETCHES)
        {
            shared_filters[item + i * GROUP_SIZE] = staged_filter(fetched.filters[i]);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (depth + TILE_DEPTH < DEPTH)
            fetched = fetch(ARGUMENTS, sources, group, first_filter, depth + TILE_DEPTH);
        UNROLLED(run, TILE_DEPTH / RUN_DEPTH)
            add_run(shared_inputs + down * INPUT_PITCH + run * RUN_DEPTH / LANES,
                    shared_filters + run * RUN_DEPTH * FILTER_VECTORS + across, sums);
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    FOR_EACH_SUM
    {
        const int pixel = first_pixel + p * ITEMS_DOWN + down;
        const int filter = first_filter + (v * ITEMS_ACROSS + across) * LANES;
        if (pixel < GROUP_ROWS && filter < GROUP_FILTERS)
            store(sums[p][v], first_row_of(group) + pixel, first_column_of(group) + filter,
                  LANES_BEFORE(GROUP_FILTERS, filter));
    }
}
