// Convolution and matrix product for any GPU, with vectors of four. A work-group takes its tile through local memory
// TILE_DEPTH at a time, and fetches the next slab into registers while it multiplies this one.

#define DEPTH_VECTORS (TILE_DEPTH / LANES)
#define FILTER_VECTORS (TILE_FILTERS / LANES)
#define INPUT_PITCH (DEPTH_VECTORS + 1)
#define ITEMS_ACROSS (FILTER_VECTORS / ITEM_VECTORS)
#define ITEMS_DOWN (TILE_PIXELS / ITEM_PIXELS)
#define INPUT_FETCHES (TILE_PIXELS * DEPTH_VECTORS / GROUP_SIZE)
#define WEIGHT_FETCHES (TILE_DEPTH * FILTER_VECTORS / GROUP_SIZE)

typedef struct
{
    float4 inputs[INPUT_FETCHES];
    float4 filters[WEIGHT_FETCHES];
} Fetched;

INLINE Fetched fetch(PARAMETERS, const Window* windows, int group, int first_filter, int first_depth)
{
    const uint item = get_local_id(0);
    Fetched fetched;

    const uint depth = first_depth + item % DEPTH_VECTORS * LANES;
    const int tap = depth / PADDED_CHANNELS, channel = depth % PADDED_CHANNELS;
    const int tap_y = (uint)tap / TAPS_X, tap_x = (uint)tap % TAPS_X;
    const int offset = tap_offset(tap_y, tap_x) + (group * GROUP_CHANNELS + channel) * INPUT_COLUMN_STRIDE;
    UNROLLED(i, INPUT_FETCHES)
    {
        fetched.inputs[i] = 0;
        if (tap < TAPS && is_inside(windows[i], tap_y, tap_x))
            fetched.inputs[i] = load_input(windows[i].offset + offset, LANES_BEFORE(GROUP_CHANNELS, channel));
    }

    const uint filter = first_filter + item % FILTER_VECTORS * LANES;
    const int panel = group * PANELS_PER_GROUP + min(filter / PANEL_FILTERS, (uint)PANELS_PER_GROUP - 1);
    UNROLLED(i, WEIGHT_FETCHES)
    {
        const int weight_depth = first_depth + (item + i * GROUP_SIZE) / FILTER_VECTORS;
        fetched.filters[i] =
            load_weights((panel * PANEL_DEPTH + weight_depth) * PANEL_FILTERS + filter % PANEL_FILTERS);
    }
    return fetched;
}

INLINE void compute_tile(PARAMETERS, int tile)
{
    __local float4* shared_inputs = (__local float4*)scratch;
    __local float4* shared_filters = shared_inputs + TILE_PIXELS * INPUT_PITCH;

    const uint filter_tiles = DIVIDE_UP(GROUP_FILTERS, TILE_FILTERS);
    const int first_filter = tile % filter_tiles * TILE_FILTERS;
    const int group = tile / filter_tiles % GROUPS;
    const int first_pixel = tile / (filter_tiles * GROUPS) * TILE_PIXELS;
    const uint item = get_local_id(0);
    const int across = item % ITEMS_ACROSS, down = item / ITEMS_ACROSS;

    Window windows[INPUT_FETCHES];
    UNROLLED(i, INPUT_FETCHES)
    {
        windows[i] = window_of(ARGUMENTS, min(first_pixel + (int)((item + i * GROUP_SIZE) / DEPTH_VECTORS), ROWS - 1));
    }
    float4 sums[ITEM_PIXELS][ITEM_VECTORS];
    UNROLLED(p, ITEM_PIXELS)
        UNROLLED(v, ITEM_VECTORS)
        {
            sums[p][v] = 0;
        }

    Fetched fetched = fetch(ARGUMENTS, windows, group, first_filter, 0);
    for (int depth = 0; depth < TAPS * PADDED_CHANNELS; depth += TILE_DEPTH)
    {
        UNROLLED(i, INPUT_FETCHES)
        {
            shared_inputs[(item + i * GROUP_SIZE) / DEPTH_VECTORS * INPUT_PITCH + item % DEPTH_VECTORS] =
                fetched.inputs[i];
        }
        UNROLLED(i, WEIGHT_FETCHES)
        {
            shared_filters[item + i * GROUP_SIZE] = fetched.filters[i];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (depth + TILE_DEPTH < TAPS * PADDED_CHANNELS)
            fetched = fetch(ARGUMENTS, windows, group, first_filter, depth + TILE_DEPTH);

        UNROLLED(step, DEPTH_VECTORS)
            UNROLLED(v, ITEM_VECTORS)
            {
                __local const float4* filters =
                    shared_filters + step * LANES * FILTER_VECTORS + v * ITEMS_ACROSS + across;
                UNROLLED(p, ITEM_PIXELS)
                {
                    const float4 values = shared_inputs[(p * ITEMS_DOWN + down) * INPUT_PITCH + step];
                    sums[p][v] += values.x * filters[0];
                    sums[p][v] += values.y * filters[FILTER_VECTORS];
                    sums[p][v] += values.z * filters[2 * FILTER_VECTORS];
                    sums[p][v] += values.w * filters[3 * FILTER_VECTORS];
                }
            }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    UNROLLED(p, ITEM_PIXELS)
        UNROLLED(v, ITEM_VECTORS)
        {
            const int pixel = first_pixel + p * ITEMS_DOWN + down;
            const int filter = first_filter + (v * ITEMS_ACROSS + across) * LANES;
            if (pixel < ROWS && filter < GROUP_FILTERS)
                store(sums[p][v], pixel, group * GROUP_FILTERS + filter, LANES_BEFORE(GROUP_FILTERS, filter));
        }
}
